//! What a tool's figures suggest.

use super::Profile;
use super::profile::ANSWERED;

/// Fewer cases than this are no pattern.
const FEWEST: u64 = 3;

impl Profile {
    /// What to change, for each pattern that shows at least three times and in a fair share of the calls.
    pub fn suggestions(&self) -> Vec<String> {
        let answered =
            |next: &super::Tally| next.ranked().iter().find(|step| step.text == ANSWERED).map_or(0, |step| step.count);
        let patterns = [
            (
                self.invalid_arguments.total(),
                5,
                "had invalid arguments: make the tool's description clearer, with each parameter's form and an example",
            ),
            (
                self.repeated + self.paged,
                15,
                "repeated an earlier call or fetched another page: raise the page size, or add a filter",
            ),
            (
                self.errors.total(),
                20,
                "failed: start with the most frequent message, and let it say what to do instead",
            ),
            (self.hidden_failures, 5, "reported a failure in a result that counts as a success: return it as an error"),
            (self.empty.count, 25, "returned nothing: let an empty result say what was looked for and what to try"),
            (
                answered(&self.cut.next),
                5,
                "were cut short and then answered from: let the result say how to get the rest",
            ),
            (self.long_queries.total(), 15, "had an over-long query: ask for a few keywords in the tool's description"),
        ];
        let patterns = patterns.into_iter().map(|(count, percent, advice)| (count, percent, advice.to_owned()));
        let habits = self.unasked_values().into_iter().map(|habit| {
            let (argument, value) = (&habit.argument, &habit.value);
            let (percent, advice) = match habit.in_query {
                true if habit.is_year() => {
                    (25, "give the date in the system prompt, and say in the tool's description not to add a year")
                }
                true => (50, "if that narrows the results, say in the tool's description to leave it out"),
                false => (50, "make it the default, or say in the tool's description when it applies"),
            };
            (habit.calls, percent, format!("had `{value}` in `{argument}` unasked: {advice}"))
        });
        let shows = |(count, percent, _): &(u64, u64, String)| *count >= FEWEST && count * 100 >= self.calls * percent;
        let say = |(count, _, advice)| format!("{count} of {} calls {advice}.", self.calls);
        patterns.chain(habits).filter(shows).map(say).collect()
    }
}
