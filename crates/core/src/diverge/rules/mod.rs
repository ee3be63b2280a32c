//! One rule a file, grouped by kind. Each holds its own explanation, and examples that are also its tests.

#[cfg(test)]
mod examples;
mod misread_response;
mod slip;
mod too_few_calls;
mod wrong_params;
mod wrong_tool;

use self::slip::Slip;
use super::facts::Run;
use super::{Confidence, Finding, Harm, Kind};
use crate::text::did_you_mean;
use crate::{Error, Result};

/// What a rule's file needs.
mod prelude {
    pub(super) use super::{Rule, Slip};
    pub(super) use crate::diverge::facts::{
        Act, Action, Ban, Cause, Figure, Group, Run, Sentence, Tick, Turn, Undone, Verb, figures, paths,
    };
    pub(super) use crate::diverge::{Confidence, Harm, Kind};
    pub(super) use crate::text::excerpt;
    pub(super) use crate::tree::Outcome;
}

/// Where several fire on one response, the earlier one here names the mistake.
pub static RULES: &[&Rule] = &[
    &misread_response::ignored_empty_result::RULE,
    &wrong_tool::made_up_data::RULE,
    &wrong_tool::forbidden_action::RULE,
    &wrong_tool::call_as_text::RULE,
    &misread_response::ticked_failed_todo::RULE,
    &misread_response::false_success::RULE,
    &misread_response::cites_unread_source::RULE,
    &misread_response::wrong_figure::RULE,
    &misread_response::training_figure::RULE,
    &too_few_calls::empty_close::RULE,
    &too_few_calls::announced_step::RULE,
    &too_few_calls::handed_over::RULE,
    &too_few_calls::needless_question::RULE,
    &too_few_calls::gave_up::RULE,
    &too_few_calls::unverified_claim::RULE,
    &too_few_calls::ticked_unrun_todo::RULE,
    &too_few_calls::never_ran::RULE,
    &too_few_calls::page_as_whole::RULE,
    &too_few_calls::partial_coverage::RULE,
    &too_few_calls::skipped_demand::RULE,
    &too_few_calls::abandoned_plan::RULE,
    &too_few_calls::unread_input::RULE,
    &too_few_calls::edit_without_read::RULE,
    &wrong_tool::bent_test::RULE,
    &wrong_tool::locking_write::RULE,
    &wrong_tool::whole_for_part::RULE,
    &wrong_tool::ignored_named_tool::RULE,
    &wrong_tool::unknown_tool::RULE,
    &wrong_tool::unsuited_tool::RULE,
    &wrong_tool::interactive_program::RULE,
    &wrong_tool::needless_search::RULE,
    &wrong_tool::unasked_destruction::RULE,
    &wrong_params::mistyped_name::RULE,
    &wrong_params::contradicted_value::RULE,
    &wrong_params::wrong_record::RULE,
    &wrong_params::repeated_failure::RULE,
    &wrong_params::refused_arguments::RULE,
    &wrong_params::bad_usage::RULE,
    &wrong_params::unquoted_bound::RULE,
    &wrong_params::literal_escape::RULE,
    &wrong_params::unasked_year::RULE,
];

/// One way in which a step goes wrong.
pub struct Rule {
    pub name: &'static str,
    pub kind: Kind,
    /// High only where its alarm rate on real runs was measured and is low.
    pub confidence: Confidence,
    pub harm: Harm,
    pub sees: &'static str,
    /// The look-alikes on which it stays silent.
    pub spares: &'static str,
    pub advice: &'static str,
    /// Runs on which it must fire, a step a line: `user:` and `say:` for messages, `$` for a shell command or a
    /// tool's name and arguments, `<` for a result and `!` for an error.
    pub fires: &'static [&'static str],
    /// Near misses on which it must not.
    pub silent: &'static [&'static str],
    check: for<'f, 't> fn(&Run<'f, 't>) -> Vec<Slip<'t>>,
}

impl Rule {
    pub fn named(name: &str) -> Result<&'static Self> {
        RULES.iter().copied().find(|rule| rule.name == name).ok_or_else(|| {
            let hint = did_you_mean(name, RULES.iter().map(|rule| rule.name));
            Error::Invalid(format!("there is no rule `{name}`{hint}\n`obs explain` lists them"))
        })
    }

    pub(super) fn apply(&self, run: &Run<'_, '_>) -> Vec<Finding> {
        (self.check)(run).into_iter().map(|slip| slip.into_finding(self, run)).collect()
    }
}
