use obstrace_core::Error;
use obstrace_core::text::Secrets;
use pyo3::exceptions::PyOSError;
use pyo3::{PyErr, import_exception};

import_exception!(obstrace.errors, ObsError);
import_exception!(obstrace.errors, NoTracesError);
import_exception!(obstrace.errors, NoSuchPromptError);
import_exception!(obstrace.errors, AmbiguousPromptError);
import_exception!(obstrace.errors, InvalidInputError);

pub fn exception(error: Error) -> PyErr {
    let message = Secrets::Masked.clean(&error.to_string());
    match error {
        // From the number, Python picks the subclass, such as `FileNotFoundError`.
        Error::Unreadable { path, cause } => match cause.raw_os_error() {
            Some(code) if cfg!(windows) => PyOSError::new_err((0, cause.to_string(), path.into_os_string(), code)),
            Some(code) => PyOSError::new_err((code, cause.to_string(), path.into_os_string())),
            None => PyOSError::new_err(message),
        },
        Error::NoTraces { .. } => NoTracesError::new_err(message),
        Error::NoSuchPrompt(_) => NoSuchPromptError::new_err(message),
        Error::AmbiguousPrompt { .. } => AmbiguousPromptError::new_err(message),
        Error::Invalid(_) => InvalidInputError::new_err(message),
        _ => ObsError::new_err(message),
    }
}
