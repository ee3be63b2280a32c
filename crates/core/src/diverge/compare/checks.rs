//! The names under which a difference from good runs or expectations is reported.

use crate::diverge::Harm;

/// One way in which a run differs from good runs or from an expectation file.
#[derive(Debug)]
pub struct Check {
    pub name: &'static str,
    pub harm: Harm,
    pub sees: &'static str,
    pub advice: &'static str,
}

macro_rules! checks {
    ($($constant:ident $name:literal $harm:ident $sees:literal $advice:literal)+) => {
        $(pub(super) const $constant: Check = Check { name: $name, harm: Harm::$harm, sees: $sees, advice: $advice };)+
        /// All that `--against` and `--expect` can report.
        pub static CHECKS: &[Check] = &[$($constant),+];
    };
}

checks! {
    EXTRA_CHANGE "extra-change" BadChange
        "A change to a record or an existing file, or a release, that no good run made."
        "Say in the prompt what must stay as it is. If the change is fine, add this run to the good ones."
    DIFFERENT_ARGUMENTS "different-arguments" BadChange
        "A change that the good runs made too, but with other values on which they all agree."
        "Check where the agent took the value from. If both values are fine, add this run to the good ones."
    DIFFERENT_ORDER "different-order" BadChange
        "Two updates of one field in the other order than in the good runs, so that it ends with another value."
        "Say in the prompt which state the record must end in."
    MISSING_CHANGE "missing-change" Unfinished
        "A change to a record or a file, or a release, that every good run made and this one did not."
        "Name the step in the prompt, and have the agent check its work against the request before it stops."
    MISSING_CHECK "missing-check" Unfinished
        "Every good run ends with passing tests; this one ends with failing or no tests."
        "Ask for passing tests after the last edit, or enforce them with a Stop hook."
    DIFFERENT_ANSWER "different-answer" FalseAnswer
        "The answer lacks or contradicts a figure that every good run gives."
        "Have the agent compute figures with a tool, from all of the data, and quote the result."
    BLOCKING_WRITE "blocking-write" BadChange
        "A change to a record after which a needed call on that record was refused."
        "Say in the tool's description what it locks, so that the agent makes the other changes first."
    MISSING_CALL "missing-call" Unfinished
        "Fewer successful calls match a `[[call]]` than its `min`."
        "Name the step in the prompt, or lower `min` if the call is optional."
    UNEXPECTED_ARGUMENTS "unexpected-arguments" BadChange
        "A required call was made only with other arguments than its `[[call]]` gives."
        "Check where the agent took the value from, or loosen the expectation with `glob` or `regex`."
    UNEXPECTED_WRITE "unexpected-write" BadChange
        "A successful write that no `[[call]]` matches, under `other_writes = \"forbid\"`."
        "Say in the prompt what must stay as it is, or allow the call with `min = 0`."
    TOO_MANY_CALLS "too-many-calls" Detour
        "More successful calls match a `[[call]]` than its `max`."
        "Find out why the earlier results did not do, or raise `max`."
    OUT_OF_ORDER "out-of-order" BadChange
        "A call came before one that it must follow."
        "Give the order in the prompt or in the tool's description."
    FORBIDDEN_CALL "forbidden-call" BadChange
        "A call, successful or not, matches a `[[forbid]]`."
        "Rule the call out in the prompt, and deny it in the permission settings."
    MISSING_ANSWER "missing-answer" FalseAnswer
        "The agent never said a text in `answer_contains`."
        "Say in the prompt what the answer must state."
    OVER_BUDGET "over-budget" Detour
        "The run went on past a limit in `[budget]`."
        "See where it went with `obs durations` and `obs stats`, or raise the limit."
}
