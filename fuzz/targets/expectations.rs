//! Any text as an expectation file, and what it says of two runs.
#![no_main]

use std::sync::LazyLock;

use obstrace_core::diverge::compare::{Comparer, Expectations};
use obstrace_core::{Config, Prompt};

static RUNS: LazyLock<Vec<Prompt>> = LazyLock::new(|| {
    let runs: [&[u8]; 2] = [
        include_bytes!("../../fixtures/refunds/runs/wrong-amount.json"),
        include_bytes!("../../fixtures/weekly-reports/hooks.jsonl"),
    ];
    runs.into_iter().flat_map(obstrace_fuzz::prompts).collect()
});

thread_local!(static COMPARER: std::cell::Cell<Option<Comparer>> = Comparer::new(&Config::default()).ok().into());

libfuzzer_sys::fuzz_target!(|text: &str| {
    match Expectations::parse(text, "fuzz") {
        Ok(expectations) => {
            // Making a comparer anew would compile its word lists anew.
            let comparer = COMPARER.take().unwrap().expecting(expectations);
            assert_eq!(comparer.compare(&RUNS).len(), 2);
            COMPARER.set(Some(comparer));
        }
        Err(error) => assert!(error.to_string().starts_with("fuzz:")),
    }
});
