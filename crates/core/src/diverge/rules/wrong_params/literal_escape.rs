use crate::diverge::rules::prelude::*;

pub static RULE: Rule = Rule {
    name: "literal-escape",
    kind: Kind::WrongParams,
    confidence: Confidence::High,
    harm: Harm::BadChange,
    sees: "A backslash and an n are written into a file where a line break was meant.",
    spares: "An escape inside a string of code or JSON, printf and echo -e. The slip counts as recovered once the \
        file is written again.",
    advice: "Say in the tool's description that content is written as it is, with no escapes.",
    fires: &[r#"user: Write hello to a.txt, with a final newline.
        Write {"file_path": "a.txt", "content": "hello\\n"}
        < File created"#],
    silent: &[r#"user: Write a greeting program.
        Write {"file_path": "a.py", "content": "print('hello\\n')"}
        < File created"#],
    check,
};

fn check<'t>(run: &Run<'_, 't>) -> Vec<Slip<'t>> {
    let slip = |act: &Act<'t>| {
        let file = act.changed_files().next()?;
        let echoed = act.actions().iter().find(|action| {
            action.program == "echo"
                && !action.words.iter().any(|word| word.starts_with("-e") || word.starts_with('$') || word == "-ne")
        });
        let text = match act.command() {
            Some(command) => echoed.filter(|_| !command.contains("$'"))?.words.last()?.into(),
            None => act.content(),
        };
        // Between an odd and an even quote it is part of a string.
        let is_bare = |(at, _): (usize, &str)| {
            ['"', '\''].iter().all(|&quote| text[..at].matches(quote).count() % 2 == 0)
                && !text[..at].ends_with(['\\', '/'])
        };
        let is_literal = !text.trim_end().contains('\n')
            && text.match_indices("\\n").take(20).any(is_bare)
            && act.arguments().get("old_string").is_none()
            && !run.request().contains("literal");
        let rewritten = || {
            run.after(act).any(|later| later.succeeded() && later.changed_files().any(|other| paths::same(other, file)))
        };
        is_literal.then(|| {
            Slip::at(act, format!("wrote a literal \\n into {}", paths::name(file)))
                .with(act.quoting(&text))
                .recovered_if(rewritten())
        })
    };
    let has_escape = |act: &&Act<'t>| {
        act.call.input.as_ref().is_some_and(|input| memchr::memmem::find(input.json(), br"\\n").is_some())
    };
    run.own().filter(|act| act.call.outcome == Outcome::Ok).filter(has_escape).find_map(slip).into_iter().collect()
}
