//! Holds the manual against the product: its examples run, and its links lead somewhere.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{Obs, REFERENCE, repository};

/// Pages that may be linked before they exist.
const PLANNED: [&str; 3] = ["figures.md", "inputs.md", "rules.md"];
const PROGRAMS: [&str; 2] = ["obs ", "cargo run --release -- "];
const SKIP: &str = "...";

struct Page {
    path: PathBuf,
    prose: Vec<String>,
    /// Each fenced block's language and lines.
    blocks: Vec<(String, Vec<String>)>,
}

impl Page {
    fn all() -> Vec<Self> {
        let docs = fs::read_dir(repository().join("docs")).unwrap().map(|entry| entry.unwrap().path());
        let others = ["README.md", "CHANGELOG.md", "fixtures/README.md"].map(|name| repository().join(name));
        docs.filter(|path| is_page(path)).chain(others).map(Self::read).collect()
    }

    fn read(path: PathBuf) -> Self {
        let text = fs::read_to_string(&path).unwrap();
        let (mut prose, mut blocks, mut lines) = (Vec::new(), Vec::new(), text.lines().map(str::to_owned));
        while let Some(line) = lines.next() {
            match line.strip_prefix("```") {
                Some(language) => {
                    blocks.push((language.to_owned(), lines.by_ref().take_while(|line| line != "```").collect()));
                }
                None => prose.push(line),
            }
        }
        Self { path, prose, blocks }
    }

    fn blocks_in(&self, language: &str) -> impl Iterator<Item = &Vec<String>> {
        self.blocks.iter().filter(move |block| block.0 == language).map(|block| &block.1)
    }

    fn links(&self) -> Vec<String> {
        let outside_code = self.prose.iter().flat_map(|line| line.split('`').step_by(2));
        let targets = outside_code.flat_map(|text| text.split("](").skip(1)).filter_map(|rest| rest.split_once(')'));
        targets.map(|(target, _)| target.to_owned()).filter(|target| !target.contains("://")).collect()
    }

    /// By the anchors that GitHub gives to headings.
    fn has_anchor(&self, anchor: &str) -> bool {
        self.prose.iter().filter(|line| line.starts_with('#')).any(|heading| {
            let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
            words.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "") == anchor
        })
    }
}

fn is_page(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "md")
}

/// A line `...` stands for any number of lines.
fn shows(shown: &[String], printed: &[&str]) -> bool {
    match shown.split_first() {
        None => printed.is_empty(),
        Some((line, rest)) if line == SKIP => (0..=printed.len()).any(|skipped| shows(rest, &printed[skipped..])),
        Some((line, rest)) => printed.first().is_some_and(|first| first == line) && shows(rest, &printed[1..]),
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
        for example in page.blocks_in("console").flat_map(|lines| lines.chunk_by(|_, next| !next.starts_with("$ "))) {
            let printed = printed_by(&obs, &example[0]);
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
    let fits = |shown: &[&str]| shows(&shown.iter().map(|&line| line.into()).collect::<Vec<_>>(), &["a", "b", "c"]);
    assert!(fits(&["a", "b", "c"]) && fits(&["a", SKIP]) && fits(&[SKIP, "b", SKIP]));
    assert!(!fits(&["a", "b"]) && !fits(&["a", "c"]) && !fits(&[SKIP, "c", SKIP, "a"]));
}

#[test]
fn relative_links_resolve() {
    let mut broken = Vec::new();
    for page in Page::all() {
        for link in page.links() {
            let (file, anchor) = link.split_once('#').unwrap_or((&link, ""));
            let target = if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
            let resolves = match target.exists() {
                true => anchor.is_empty() || Page::read(target).has_anchor(anchor),
                false => PLANNED.iter().any(|name| target == repository().join("docs").join(name)),
            };
            if !resolves {
                broken.push(format!("{}: {link}", page.path.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_links_every_page() {
    let links = Page::read(repository().join("README.md")).links();
    for page in Page::all().iter().filter(|page| !page.path.ends_with("README.md")) {
        assert!(links.iter().any(|link| repository().join(link) == page.path), "{}", page.path.display());
    }
}

#[test]
fn the_example_settings_are_valid() {
    let obs = Obs::new();
    let page = Page::read(repository().join("docs/commands.md"));
    let settings = obs.write("obs.toml", page.blocks_in("toml").next().unwrap().join("\n"));
    let ran = obs.run(&["diverge", REFERENCE, "--config", &settings]);
    assert_eq!((ran.status, ran.stderr.as_str()), (1, ""));
}
