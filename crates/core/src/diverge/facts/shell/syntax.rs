//! Splits a shell script into its simple commands.

use std::cell::RefCell;

use tree_sitter::{Node, Parser};

/// Past this, a script is mostly a file in a heredoc, and its commands are at the start.
const MAX_SCRIPT: usize = 64 * 1024;
/// The parser's error recovery can take time far out of proportion; this bounds its steps.
const MAX_PROGRESS_CALLS: usize = 2_000;

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Command {
    /// Without quotes.
    pub words: Vec<String>,
    pub writes: Vec<String>,
    pub reads: Vec<String>,
    pub piped: bool,
}

pub(super) fn commands(script: &str) -> Vec<Command> {
    plain(script).unwrap_or_else(|| parsed(script))
}

/// Most commands are bare words joined by `&&` and `|`, and the parser costs a hundred times as much.
fn plain(script: &str) -> Option<Vec<Command>> {
    let mut commands = vec![Command::default()];
    for word in script.split(' ').filter(|word| !word.is_empty()) {
        let current = commands.last_mut()?;
        let is_bare = |word: &str| word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-./:,@+".contains(&byte));
        let is_keyword = matches!(
            word,
            "if" | "for"
                | "while"
                | "until"
                | "case"
                | "select"
                | "function"
                | "export"
                | "local"
                | "declare"
                | "typeset"
                | "readonly"
                | "unset"
                | "unsetenv"
        );
        match word {
            "&&" | "||" | "|" if !current.words.is_empty() => {
                commands.push(Command { piped: word == "|", ..Command::default() })
            }
            "2>&1" | "2>/dev/null" if !current.words.is_empty() => {}
            _ if is_bare(word) && !(is_keyword && current.words.is_empty()) => current.words.push(word.to_owned()),
            _ => return None,
        }
    }
    commands.last().is_some_and(|last| !last.words.is_empty()).then_some(commands)
}

fn parsed(script: &str) -> Vec<Command> {
    thread_local!(static PARSER: RefCell<Parser> = RefCell::new({
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_bash::LANGUAGE.into()).expect("a grammar of the parser's version");
        parser
    }));
    let script = without_heredoc_bodies(script);
    let script = &script[..script.floor_char_boundary(MAX_SCRIPT)];
    let mut steps = 0..MAX_PROGRESS_CALLS;
    let mut go_on = |_: &tree_sitter::ParseState| {
        steps.next().map_or(std::ops::ControlFlow::Break(()), |_| std::ops::ControlFlow::Continue(()))
    };
    let tree = PARSER.with_borrow_mut(|parser| {
        parser.reset();
        let options = tree_sitter::ParseOptions::new().progress_callback(&mut go_on);
        parser.parse_with_options(&mut |at, _| script.as_bytes().get(at..).unwrap_or_default(), None, Some(options))
    });
    let Some(tree) = tree else { return Vec::new() };
    let (mut commands, mut piped) = (Vec::<Command>::new(), false);
    let mut stack = vec![tree.root_node()];
    while let Some(node) = stack.pop() {
        let children = || node.children(&mut node.walk()).collect::<Vec<_>>();
        match node.kind() {
            "|" | "|&" => piped = true,
            "command" => {
                let (redirects, words): (Vec<_>, Vec<_>) =
                    children().into_iter().partition(|child| child.kind().ends_with("_redirect"));
                let words = words
                    .iter()
                    .filter(|child| child.kind() != "variable_assignment")
                    .map(|&word| unquoted(word, script));
                commands.push(Command {
                    words: words.collect(),
                    piped: std::mem::take(&mut piped),
                    ..Command::default()
                });
                stack.extend(redirects);
            }
            "file_redirect" => {
                if let Some(command) = commands.last_mut() {
                    redirect(command, node, script);
                }
            }
            _ => stack.extend(children().into_iter().rev()),
        }
    }
    commands
}

/// The grammar gives the words after a redirect's file to the redirect; the shell gives them to the command.
fn redirect(command: &mut Command, node: Node<'_>, script: &str) {
    let mut cursor = node.walk();
    let operator = node.children(&mut cursor).find(|child| !child.is_named()).map_or("", |child| child.kind());
    let mut words = node.children_by_field_name("destination", &mut cursor).map(|word| unquoted(word, script));
    let file = words.next().filter(|file| !file.starts_with("/dev/"));
    match operator {
        ">" | ">>" | ">|" | "&>" | "&>>" => command.writes.extend(file),
        "<" => command.reads.extend(file),
        _ => {}
    }
    command.words.extend(words);
}

fn unquoted(word: Node<'_>, script: &str) -> String {
    let text = script.get(word.byte_range()).unwrap_or_default();
    let inner = |quote| text.strip_prefix(quote)?.strip_suffix(quote);
    inner('\'').or_else(|| inner('"')).map_or_else(|| text.replace(['"', '\''], ""), str::to_owned)
}

/// A body is data, often long, and the grammar misreads what follows some of them.
fn without_heredoc_bodies(script: &str) -> std::borrow::Cow<'_, str> {
    if !script.contains("<<") {
        return script.into();
    }
    let opening = crate::text::regex!(r#"(?-u)<<-? *\\?['"]?([A-Za-z_]\w*)['"]?"#);
    let (mut kept, mut lines) = (String::new(), script.lines());
    while let Some(line) = lines.next() {
        let found = opening.captures(line).filter(|found| !line[..found.get_match().start()].ends_with('<'));
        kept += &found.as_ref().map_or(line.into(), |_| opening.replace(line, "</dev/stdin"));
        kept.push('\n');
        if let Some(found) = found {
            lines.find(|line| line.trim() == &found[1]);
        }
    }
    kept.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shortcut_agrees_with_the_parser() {
        let pieces =
            ["ls", "-la", "src/a.rs", "&&", "|", "||", "2>&1", "grep", "8080:80", "a,b", "done", "2>/dev/null"];
        let mut compared = 0;
        for seed in 0..3000usize {
            let script = (0..6).fold("cat".to_owned(), |script, place| {
                format!("{script} {}", pieces[seed * 7919 / 12usize.pow(place) % 12])
            });
            if let Some(plain) =
                plain(&script).filter(|commands| commands.iter().all(|command| command.words[0] != "done"))
            {
                assert_eq!(plain, parsed(&script), "{script}");
                compared += 1;
            }
        }
        assert!(compared > 500);
    }
}
