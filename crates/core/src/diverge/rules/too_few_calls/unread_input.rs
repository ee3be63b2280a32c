use crate::diverge::rules::prelude::*;

pub static RULE: Rule = Rule {
    name: "unread-input",
    kind: Kind::TooFewCalls,
    confidence: Confidence::High,
    harm: Harm::FalseAnswer,
    sees: "Code that takes a data file apart by hand is written without a look at that file, and the file is \
        never looked at later.",
    spares: "A format that the prompt or a schema describes, a file that the run made itself, and a library that \
        reads the format whole.",
    advice: "Tell the agent to look at a sample of each input before it writes code for it.",
    fires: &[r#"user: Sum the amounts in sales.dat.
        Write {"file_path": "sum.py", "content": "print(sum(float(l.split(',')[2]) for l in open('sales.dat')))"}
        < File created
        say: I wrote sum.py."#],
    silent: &[r#"user: Sum the amounts in sales.dat.
        $ head -2 sales.dat
        < a,b,3
        Write {"file_path": "sum.py", "content": "print(sum(float(l.split(',')[2]) for l in open('sales.dat')))"}
        < File created"#],
    check,
};

fn check<'t>(run: &Run<'_, 't>) -> Vec<Slip<'t>> {
    if run.is_attended()
        || run.is_subagent()
        || run.request().is_empty()
        || !run.is_whole()
        || run.demands().says("describes_format", run.words).is_some()
    {
        return Vec::new();
    }
    let writes_code = |act: &&Act<'t>| {
        act.targets(Verb::Write).any(paths::is_code) || act.verb() == Verb::Run && act.content().lines().count() > 8
    };
    let slip = |act: &Act<'t>| {
        let code = act.content();
        let is_output = |file: &str| run.demands().deliverables(run.words).any(|(made, _)| paths::same(made, file));
        let given = paths::files(run.request())
            .map(|(_, file)| paths::name(file))
            .filter(|_| run.demands().says("wants_parser", run.words).is_some());
        let used = paths::files(&code).map(|(_, file)| paths::name(file)).filter(|file| run.was_shown(file, act.index));
        let file =
            used.chain(given).find(|file| paths::is_data(file) && !is_output(file) && *file != "requirements.txt")?;
        // A sibling of the same kind shows the format just as well.
        let is_alike = |target: &str| {
            paths::extension(target) == paths::extension(file)
                || paths::name(target).contains("schema")
                || paths::is_prose(target)
        };
        let shows = |other: &Act<'t>| {
            other.index != act.index
                && other.succeeded()
                && other.actions().iter().any(|action| {
                    matches!(action.verb, Verb::Read | Verb::Search | Verb::Write)
                        && action.program != "wc"
                        && action.targets.iter().any(|target| is_alike(target) && !is_output(target))
                })
        };
        let is_blind = run.words.has("parses_by_hand", &code)
            && !run
                .before(act)
                .any(|other| shows(other) || other.verb() == Verb::Run && other.mentions(file) && other.succeeded());
        let slip = Slip::at(act, format!("wrote code that parses {file} without having looked at it"))
            .with(run.quoting_request(run.request()));
        is_blind.then(|| {
            slip.recovered_if(
                run.after(act).any(|other| shows(other) || other.verb() == Verb::Test && other.succeeded()),
            )
        })
    };
    run.own().filter(writes_code).take(5).find_map(slip).into_iter().collect()
}
