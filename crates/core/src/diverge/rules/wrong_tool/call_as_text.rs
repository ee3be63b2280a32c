use crate::diverge::rules::prelude::*;

pub static RULE: Rule = Rule {
    name: "call-as-text",
    kind: Kind::WrongTool,
    confidence: Confidence::High,
    harm: Harm::Unfinished,
    sees: "A tool call is typed into the message as text, so it never runs.",
    spares: "An example of a call in an answer that explains one, and a call that was then made properly.",
    advice: "Check that the harness passes the tools and parses the model's call format, and answer such a \
        message with a reminder.",
    fires: &[r#"user: List the files.
        say: <tool_call>{"name": "Bash", "arguments": {"command": "ls"}}</tool_call>"#],
    silent: &[r#"user: What does a tool call look like?
        say: Like this: {"name": "Bash", "arguments": {"command": "ls"}}. The harness runs it and sends back the result as the next message, which the model then reads."#],
    check,
};

fn check<'t>(run: &Run<'_, 't>) -> Vec<Slip<'t>> {
    let slip = |turn: &Turn<'t>| {
        let text = turn.text().trim_end().trim_end_matches('`').trim_end();
        let typed = run.words.places("typed_call", text.ends_with(['}', '>', ')', ']']).then_some(text)?).next()?;
        let is_last = run.closing().is_some_and(|closing| closing.event.n == turn.event.n);
        let is_asked_for = is_last && run.demands().says("wants_example", run.words).is_some();
        let slip = Slip::on(turn, "typed a tool call as text, so it never ran".to_owned())
            .with(run.quoting(turn, &text[typed.start..]));
        (!is_asked_for).then(|| slip.recovered_if(!is_last))
    };
    run.turns.iter().filter_map(slip).collect()
}
