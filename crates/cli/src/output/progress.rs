use std::io::IsTerminal;
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use obstrace_core::Progress;

/// Quick work shows nothing.
const PATIENCE: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(100);

/// Runs `work` with a progress bar on stderr, or a spinner where nothing counts its steps.
pub fn with_progress<T>(progress: Option<Arc<Progress>>, work: impl FnOnce() -> T) -> T {
    if !std::io::stderr().is_terminal() {
        return work();
    }
    let (running, finished) = channel::<()>();
    let watcher = std::thread::spawn(move || {
        let template = if progress.is_some() {
            "reading {pos} of {len} sessions {wide_bar}"
        } else {
            "{spinner} looking through the files"
        };
        let bar =
            ProgressBar::no_length().with_style(ProgressStyle::with_template(template).expect("a valid template"));
        let mut wait = PATIENCE;
        while finished.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
            if let Some((done, total)) = progress.as_deref().map(Progress::position) {
                bar.set_length(total as u64);
                bar.set_position(done as u64);
            }
            bar.tick();
            wait = TICK;
        }
        bar.finish_and_clear();
    });
    let result = work();
    drop(running);
    let _ = watcher.join();
    result
}
