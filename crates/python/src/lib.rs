//! `obstrace._native`: core's answers as Arrow, JSON and HTML. The package in `python/obstrace` is its public face.

mod errors;
mod prompt;
mod standard;
mod table;
mod traces;
mod work;

use obstrace_core::text::Secrets;
use serde_json::json;

/// The JSON that the CLI prints for the same value.
fn to_json(value: impl serde::Serialize, secrets: Secrets) -> String {
    let mut value = json!(value);
    secrets.value(&mut value);
    value.to_string()
}

#[pyo3::pymodule]
mod _native {
    use std::path::PathBuf;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        prompt::{Prompt, Verdict},
        table::Table,
        traces::{Reader, Traces},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// The `obs.toml` that the CLI would use here.
    #[pyfunction]
    fn config_file() -> Option<PathBuf> {
        obstrace_core::folders::config_file()
    }

    /// A bound such as `2d` as a fixed moment, in RFC 3339.
    #[pyfunction]
    fn moment(text: &str) -> PyResult<String> {
        Ok(crate::traces::bound(text)?.to_string())
    }
}
