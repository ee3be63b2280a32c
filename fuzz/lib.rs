//! What the fuzz targets share.

use std::sync::{LazyLock, Once};

use obstrace_core::diverge::Checker;
use obstrace_core::tools::{Permissions, Profile};
use obstrace_core::triage::Triage;
use obstrace_core::{Config, Input, Prompt, RuleSettings, Selection, Traces};

/// With every rule, the weak ones too.
pub static CHECKER: LazyLock<Checker> = LazyLock::new(|| {
    Checker::new(&Config { rules: RuleSettings { weak: true, off: Vec::new() }, ..Config::default() }).unwrap()
});

/// The prompts in a file, read on this thread so that coverage is repeatable.
pub fn prompts(data: &[u8]) -> Vec<Prompt> {
    static POOL: Once = Once::new();
    POOL.call_once(|| rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap());
    let input = Input::Memory { name: "fuzz".to_owned(), data: data.to_vec().into() };
    Traces::open([input], Selection::default()).map_or(Vec::new(), |traces| traces.prompts().unwrap().found)
}

/// Everything that rests on the facts.
pub fn analyse(prompt: &Prompt) {
    let verdict = CHECKER.check(prompt);
    assert!(verdict.findings.iter().all(|finding| prompt.event(finding.event).is_some()));
    Triage::default().add_verdict(&CHECKER.facts(prompt), &verdict);
    Permissions::default().add(prompt, &CHECKER);
    if let Some((_, call)) = prompt.calls().next() {
        Profile::default().add(prompt, &call.name, &CHECKER);
    }
}
