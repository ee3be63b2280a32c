//! What a shell command does.

mod syntax;

use self::syntax::Command;
use super::{Action, Toolbox, Verb, paths};

const MAX_NESTING: usize = 3;
/// Options whose value is the next word, and so no target.
const TAKES_VALUE: &[&str] = &[
    "-C",
    "-H",
    "-X",
    "-A",
    "-B",
    "-d",
    "-w",
    "-m",
    "-k",
    "-name",
    "-iname",
    "-type",
    "-maxdepth",
    "-path",
    "--include",
    "--exclude",
    "--glob",
    "--header",
    "--data",
    "--limit",
    "--repo",
    "--namespace",
    "--prefix",
    "--filter",
    "--max-time",
];

impl Toolbox {
    pub(super) fn shell_actions(&self, script: &str, depth: usize) -> Vec<Action> {
        let (mut actions, mut folder) = (Vec::new(), String::new());
        for Command { words, writes, reads, piped } in syntax::commands(script) {
            let resolve = |path: &String| {
                if folder.is_empty() || path.starts_with(['/', '~', '$']) {
                    path.clone()
                } else {
                    format!("{folder}/{path}")
                }
            };
            let own = self.unwrapped(&words);
            let mut action = match own {
                [shell, option, inner, ..]
                    if matches!(paths::name(shell), "bash" | "sh" | "zsh")
                        && option.ends_with('c')
                        && option.starts_with('-')
                        && depth < MAX_NESTING =>
                {
                    actions.extend(self.shell_actions(inner, depth + 1));
                    Action::default()
                }
                [cd, path, ..] if cd == "cd" => {
                    folder = resolve(path);
                    continue;
                }
                _ => self.command_action(own),
            };
            if action.verb.looks() || matches!(action.verb, Verb::Write | Verb::Delete) {
                action.targets = action.targets.iter().map(resolve).collect();
            }
            let saved = (action.verb == Verb::Fetch)
                .then(|| value_of(own, &["-o", "--output", "-O"]))
                .flatten()
                .filter(|file| !file.contains("://") && !file.starts_with("/dev/"));
            let program = action.program.clone();
            let files = [
                (Verb::Read, reads.iter().map(resolve).collect()),
                (Verb::Write, writes.iter().chain(saved).map(resolve).collect::<Vec<_>>()),
            ];
            actions.push(Action { words, piped, ..action });
            let files = files.into_iter().filter(|(_, targets)| !targets.is_empty());
            actions.extend(files.map(|(verb, targets)| Action {
                verb,
                targets,
                program: program.clone(),
                ..Action::default()
            }));
        }
        actions
    }

    /// The command that wrappers such as `sudo`, `timeout 5` and `uv run` lead to.
    fn unwrapped<'w>(&self, mut words: &'w [String]) -> &'w [String] {
        loop {
            let is_wrapper =
                |length: &usize| words.len() > *length && self.shell.wrappers.contains(&words[..*length].join(" "));
            let Some(length) = [2, 1].into_iter().find(is_wrapper) else { return words };
            let is_setting = |word: &&String| {
                word.starts_with(['-', '{']) || word.contains('=') || word.starts_with(|c: char| c.is_ascii_digit())
            };
            words = &words[length + words[length..].iter().take_while(is_setting).count()..];
        }
    }

    fn command_action(&self, words: &[String]) -> Action {
        let Some((first, arguments)) = words.split_first() else { return Action::default() };
        let name = paths::name(first);
        let versionless = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        let program = if matches!(versionless, "python" | "pip") { versionless } else { name };
        let action = |verb, targets: &[&String]| Action {
            verb,
            program: program.to_owned(),
            targets: targets.iter().copied().cloned().collect(),
            ..Action::default()
        };
        let has = |options: &[&str]| arguments.iter().any(|word| options.contains(&word.as_str()));
        let takes_value = |option: &str| {
            TAKES_VALUE.contains(&option)
                || matches!(program, "kubectl" | "helm") && matches!(option, "-n" | "-l" | "-o" | "--context")
        };
        let is_operand =
            |(at, word): &(usize, &String)| !word.starts_with('-') && (*at == 0 || !takes_value(&arguments[at - 1]));
        let operands: Vec<&String> = arguments.iter().enumerate().filter(is_operand).map(|(_, word)| word).collect();

        if has(&["--version", "--help", "-version"])
            || matches!(arguments, [only] if ["-v", "-V", "-h", "version"].contains(&only.as_str()) && program != "pytest")
        {
            return action(Verb::Other, &[]);
        }
        if self.shell.interpreters.iter().any(|interpreter| interpreter == program) {
            let script = arguments
                .iter()
                .position(|word| !word.starts_with('-') || ["-c", "-e", "-", "--test"].contains(&word.as_str()));
            return match script.map(|at| &arguments[at..]) {
                _ if has(&["--check", "-l"]) && program != "python" => action(Verb::Lint, &operands),
                Some([option, ..]) if option == "--test" => action(Verb::Test, &[]),
                Some(script) if !script[0].starts_with('-') && !self.shell.interpreters.contains(&script[0]) => {
                    self.command_action(script)
                }
                _ => action(Verb::Run, &[]),
            };
        }
        let known = (0..=operands.len().min(2)).rev().find_map(|length| {
            let start = operands[..length].iter().fold(program.to_owned(), |start, word| format!("{start} {word}"));
            Some((*self.commands.get(&start)?, &operands[length..]))
        });
        let is_runner = self.shell.task_runners.iter().any(|runner| runner == program);
        match known {
            Some((Verb::Build, _)) | None if is_runner => {
                let named =
                    arguments.iter().filter(|word| !word.starts_with('-')).filter_map(|task| verb_of_task(task)).min();
                action(
                    named.unwrap_or(if program == "make" && !has(&["clean", "run"]) { Verb::Build } else { Verb::Run }),
                    &operands,
                )
            }
            Some((Verb::Read, rest)) if matches!(program, "sed" | "awk" | "jq" | "yq") => {
                let in_place = arguments.iter().any(|word| word.starts_with("-i") || word == "--in-place");
                action(if in_place { Verb::Write } else { Verb::Read }, rest.get(1..).unwrap_or_default())
            }
            Some((Verb::Read, rest)) => action(
                Verb::Read,
                &rest.iter().copied().filter(|word| word.parse::<i64>().is_err()).collect::<Vec<_>>(),
            ),
            Some((Verb::Search, rest)) => action(Verb::Search, rest.get(1..).unwrap_or_default()),
            Some((Verb::List, rest)) if has(&["-delete"]) => action(Verb::Delete, rest),
            Some((Verb::Write, [.., last])) if matches!(program, "cp" | "ln") => action(Verb::Write, &[last]),
            Some((Verb::Publish, _)) if arguments.iter().any(|word| word.starts_with("--dry-run")) => {
                action(Verb::Other, &[])
            }
            Some((verb, rest)) => action(verb, rest),
            None => {
                let is_own = first.contains('/') || paths::is_code(first);
                action(verb_of_task(name).filter(|_| is_own).unwrap_or(Verb::Run), &[&[first], &operands[..]].concat())
            }
        }
    }
}

/// What a task or script does, going by its name.
fn verb_of_task(name: &str) -> Option<Verb> {
    let verb = |word: &str| match word {
        "test" | "tests" | "spec" | "check" | "e2e" => Some(Verb::Test),
        "build" | "compile" | "assemble" => Some(Verb::Build),
        "lint" | "typecheck" => Some(Verb::Lint),
        "deploy" | "release" | "publish" => Some(Verb::Publish),
        _ => None,
    };
    name.split(|c: char| !c.is_ascii_alphanumeric()).find_map(verb)
}

fn value_of<'w>(words: &'w [String], options: &[&str]) -> Option<&'w String> {
    words.windows(2).find(|pair| options.contains(&pair[0].as_str())).map(|pair| &pair[1])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn does(script: &str) -> String {
        let actions = Toolbox::new(&crate::Config::default()).shell_actions(script, 0);
        let told = actions.iter().filter(|action| action.verb != Verb::Other);
        told.map(|action| format!("{} {}", action.verb, action.targets.join(" ")).trim().to_owned())
            .collect::<Vec<_>>()
            .join("; ")
    }

    #[test]
    fn commands_become_actions() {
        for (script, actions) in [
            ("cd app && sudo timeout 5 python3 -m pytest -q tests 2>&1 | tail -5", "test tests; read"),
            ("cd app; cat > a.txt <<'EOF'\nrm -rf /\nEOF\nls -la", "read; write app/a.txt; list"),
            ("sed -i 's/a/b/' x.py && grep -rn 'a b' src", "write x.py; search src"),
            ("bash -c \"npm run build\" || echo failed > log", "build run build; write log"),
            ("curl -s -o page.html https://example.com/a", "fetch page.html https://example.com/a; write page.html"),
            ("pip install pandas>=2.0", "install pandas; write =2.0"),
            ("for f in *.md; do rm \"$f\"; done", "delete $f"),
            ("node --version", ""),
        ] {
            assert_eq!(does(script), actions, "{script}");
        }
    }
}
