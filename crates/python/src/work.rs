//! Running core without the GIL, and leaving it at Ctrl-C.

use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use obstrace_core::{Error, Result, Traces};
use pyo3::prelude::*;

use crate::errors::{ObsError, exception};

const SIGNAL_CHECK: Duration = Duration::from_millis(50);

/// Runs `work` on other threads while this one watches for signals. After one, `work` is left to end by itself.
pub fn run<T: Send + 'static>(py: Python<'_>, work: impl FnOnce() -> Result<T> + Send + 'static) -> PyResult<T> {
    // Not the global pool, whose threads a forked process would wait for in vain.
    let pool = rayon::ThreadPoolBuilder::new().build().map_err(|error| ObsError::new_err(error.to_string()))?;
    let (sender, receiver) = channel();
    let worker = std::thread::spawn(move || drop(sender.send(pool.install(work))));
    py.detach(move || {
        loop {
            match receiver.recv_timeout(SIGNAL_CHECK) {
                Ok(result) => return result.map_err(exception),
                Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())?,
                Err(RecvTimeoutError::Disconnected) => {
                    std::panic::resume_unwind(worker.join().expect_err("only a panic sends nothing"))
                }
            }
        }
    })
}

/// Like [`run`] for a pass over the traces, which a signal also stops.
pub fn pass<T: Send + 'static>(
    py: Python<'_>,
    traces: &Arc<Traces>,
    work: impl Fn(&Traces) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    let waiting = Arc::new(());
    let (own, caller) = (traces.clone(), Arc::downgrade(&waiting));
    // All passes over these traces share one stop flag, so a pass that someone still waits for starts again.
    let result = run(py, move || {
        loop {
            match work(&own) {
                Err(Error::Cancelled) if caller.strong_count() > 0 => {}
                result => return result,
            }
        }
    });
    drop(waiting);
    result.inspect_err(|_| traces.progress().cancel())
}
