//! Holds the manual against the product: its examples run, and its links lead somewhere.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use crate::support::{Obs, REFERENCE, repository};

const PROGRAMS: [&str; 2] = ["obs ", "cargo run --release -- "];
const SKIP: &str = "...";

struct Page {
    path: PathBuf,
    text: String,
}

impl Page {
    fn all() -> Vec<Self> {
        let docs = fs::read_dir(repository().join("docs")).unwrap().map(|entry| entry.unwrap().path());
        let others = ["README.md", "CHANGELOG.md", "fixtures/README.md"].map(|name| repository().join(name));
        docs.filter(|path| is_page(path)).chain(others).map(Self::read).collect()
    }

    fn read(path: PathBuf) -> Self {
        Self { text: fs::read_to_string(&path).unwrap(), path }
    }

    /// The text of each element that is `wanted`.
    fn texts(&self, wanted: impl Fn(&Tag) -> bool) -> Vec<String> {
        let (mut texts, mut events) = (Vec::new(), Parser::new(&self.text));
        while let Some(event) = events.next() {
            if let Event::Start(tag) = event
                && wanted(&tag)
            {
                let inside = events.by_ref().take_while(|event| *event != Event::End(tag.to_end()));
                let words = inside.filter_map(|event| match event {
                    Event::Text(text) | Event::Code(text) => Some(text.into_string()),
                    _ => None,
                });
                texts.push(words.collect());
            }
        }
        texts
    }

    fn blocks_in(&self, language: &str) -> Vec<String> {
        self.texts(|tag| *tag == Tag::CodeBlock(CodeBlockKind::Fenced(language.into())))
    }

    fn relative_links(&self) -> Vec<String> {
        let targets = Parser::new(&self.text).filter_map(|event| match event {
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => Some(dest_url.into_string()),
            _ => None,
        });
        targets.filter(|target| !target.contains("://")).collect()
    }

    /// By the anchors that GitHub gives to headings.
    fn has_anchor(&self, anchor: &str) -> bool {
        let is_dropped = |c: char| !c.is_alphanumeric() && !"-_".contains(c);
        let headings = self.texts(|tag| matches!(tag, Tag::Heading { .. }));
        headings.iter().any(|heading| heading.to_lowercase().replace(' ', "-").replace(is_dropped, "") == anchor)
    }
}

fn is_page(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "md")
}

/// A line `...` stands for any number of lines.
fn shows(shown: &[&str], printed: &[&str]) -> bool {
    match shown.split_first() {
        None => printed.is_empty(),
        Some((line, rest)) if *line == SKIP => (0..=printed.len()).any(|skipped| shows(rest, &printed[skipped..])),
        Some((line, rest)) => printed.first() == Some(line) && shows(rest, &printed[1..]),
    }
}

fn printed_by(obs: &Obs, line: &str) -> String {
    let arguments = PROGRAMS.iter().find_map(|program| line.strip_prefix("$ ")?.strip_prefix(program));
    let words = arguments.and_then(shlex::split).unwrap_or_else(|| panic!("`{line}` belongs in an sh block"));
    let output = obs.command(&[]).args(words).env("COLUMNS", "100").output().unwrap();
    String::from_utf8([output.stderr, output.stdout].concat()).unwrap()
}

#[test]
fn examples_show_the_real_output() {
    let (mut ran, mut wrong) = (0, Vec::new());
    for page in Page::all() {
        let obs = Obs::new();
        let blocks = page.blocks_in("console").concat();
        for example in blocks.lines().collect::<Vec<_>>().chunk_by(|_, next| !next.starts_with("$ ")) {
            let printed = printed_by(&obs, example[0]);
            if !shows(&example[1..], &printed.lines().map(str::trim_end).collect::<Vec<_>>()) {
                wrong.push(format!("{}\n{}\n{printed}", page.path.display(), example[0]));
            }
            ran += 1;
        }
    }
    assert!(ran > 0);
    assert!(wrong.is_empty(), "these print something else than their page shows:\n\n{}", wrong.join("\n"));
}

#[test]
fn only_an_ellipsis_skips_lines() {
    let fits = |shown: &[&str]| shows(shown, &["a", "b", "c"]);
    assert!(fits(&["a", "b", "c"]) && fits(&["a", SKIP]) && fits(&[SKIP, "b", SKIP]));
    assert!(!fits(&["a", "b"]) && !fits(&["a", "c"]) && !fits(&[SKIP, "c", SKIP, "a"]));
}

#[test]
fn relative_links_resolve() {
    let mut broken = Vec::new();
    for page in Page::all() {
        for link in page.relative_links() {
            let (file, anchor) = link.split_once('#').unwrap_or((&link, ""));
            let target = if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
            let resolves = target.exists() && (anchor.is_empty() || Page::read(target).has_anchor(anchor));
            if !resolves {
                broken.push(format!("{}: {link}", page.path.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_links_every_page() {
    let links = Page::read(repository().join("README.md")).relative_links();
    for page in Page::all().iter().filter(|page| !page.path.ends_with("README.md")) {
        assert!(links.iter().any(|link| repository().join(link) == page.path), "{}", page.path.display());
    }
}

#[test]
fn the_example_settings_are_valid() {
    let obs = Obs::new();
    let page = Page::read(repository().join("docs/commands.md"));
    let settings = obs.write("obs.toml", page.blocks_in("toml").concat());
    let ran = obs.run(&["diverge", REFERENCE, "--config", &settings]);
    assert_eq!((ran.status, ran.stderr.as_str()), (1, ""));
}
