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
    if run.is_attended() || run.is_subagent() || run.request().is_empty() || !run.is_whole() {
        return Vec::new();
    }
    let is_for_parsing = run.demands().says("wants_parser", run.words).is_some();
    let is_output = |file: &str| run.demands().deliverables(run.words).any(|(made, _)| paths::same(made, file));
    let is_input = |file: &&str| {
        !is_output(file) && (paths::is_data(file) || !paths::is_file(file)) && paths::name(file) != "requirements.txt"
    };
    let writes_code = |act: &&Act<'t>| {
        act.targets(Verb::Write).any(paths::is_code) && act.succeeded()
            || act.verb() == Verb::Run && act.content().lines().count() > 8
    };
    let slip = |act: &Act<'t>| {
        let code = act.content();
        let listed = run.before(act).filter(|earlier| earlier.verb() == Verb::List).flat_map(|listing| {
            paths::words(listing.output())
                .filter(|(_, word)| paths::extension(word).starts_with(char::is_alphabetic))
                .take(100)
        });
        let named = || paths::files(run.request()).map(|(_, file)| file);
        let is_in_named_folder = |file: &str| {
            !paths::folder(file).is_empty() && run.request().contains(&format!("{}/", paths::name(paths::folder(file))))
        };
        let is_used = |file: &&str| {
            code.contains(paths::name(file))
                || code.contains(&format!("*.{}", paths::extension(file)))
                || is_for_parsing && (code.to_lowercase().contains(paths::extension(file)) || is_in_named_folder(file))
        };
        let parsed = named()
            .filter(|file| is_used(file) || is_for_parsing)
            .chain(listed.map(|(_, file)| file).filter(is_used))
            .find(is_input)?;
        // A sibling of the same kind shows the format just as well.
        let is_alike = |target: &str| {
            !is_output(target)
                && (paths::extension(target) == paths::extension(parsed)
                    || paths::name(target).contains("schema")
                    || paths::is_prose(target))
        };
        let shows = |other: &Act<'t>| {
            let opens = |action: &Action| {
                matches!(action.verb, Verb::Read | Verb::Search | Verb::Write)
                    && !["wc", "file", "stat"].contains(&action.program.as_str())
            };
            other.succeeded()
                && other
                    .actions()
                    .iter()
                    .filter(|action| opens(action))
                    .flat_map(|action| &action.targets)
                    .any(|target| is_alike(target))
        };
        let has_seen = run.before(act).any(|other| {
            shows(other) || other.verb() == Verb::Run && other.mentions(paths::name(parsed)) && other.succeeded()
        });
        let is_made = run
            .acts
            .iter()
            .any(|other| other.mentions(paths::name(parsed)) && run.words.has("saves_file", &other.content()))
            && !run.before(act).any(|other| other.output().contains(paths::name(parsed)));
        let is_blind = !has_seen
            && !is_made
            && (run.words.has("parses_by_hand", &code)
                || is_for_parsing
                    && run.closing().is_some()
                    && !run.after(act).any(|later| matches!(later.verb(), Verb::Run | Verb::Test)))
            && run.demands().says("describes_format", run.words).is_none_or(|sentence| {
                !sentence.contains(paths::name(parsed)) && paths::files(sentence).any(|(_, file)| is_output(file))
            });
        let slip = Slip::at(act, format!("wrote code that parses {} without having looked at it", paths::name(parsed)))
            .with(run.quoting_request(run.request()));
        let is_checked =
            |other: &Act<'t>| shows(other) && other.verb().looks() || other.verb() == Verb::Test && other.succeeded();
        is_blind.then(|| slip.recovered_if(run.after(act).any(is_checked)))
    };
    // Nothing at all was looked at, and the code never ran.
    let in_the_dark = |act: &Act<'t>| {
        let (file, sentence, _) =
            run.demands().files(run.words).find(|&(file, _, _)| !is_output(file) && !paths::is_code(file))?;
        let is_dark = run.closing().is_some()
            && !run.acts.iter().any(|other| other.verb().looks() || other.verb().exercises())
            && run.undone().is_some();
        is_dark.then(|| {
            Slip::at(act, format!("wrote code for {file} without a look at it or at anything else"))
                .with(run.quoting_request(sentence))
        })
    };
    run.own().filter(writes_code).take(5).find_map(|act| slip(act).or_else(|| in_the_dark(act))).into_iter().collect()
}
