//! Paths as agents and people write them: absolute or relative, with no disk to ask.

const CODE: &[&str] = &[
    "py", "js", "mjs", "cjs", "jsx", "ts", "tsx", "rs", "go", "java", "kt", "scala", "c", "h", "cc", "cpp", "hpp",
    "cs", "rb", "php", "ex", "exs", "swift", "sh", "pl", "lua", "r", "jl", "hs", "ml", "zig", "dart", "vue", "svelte",
    "sql", "tf", "v", "f90", "cu", "clj", "erl",
];
const DATA: &[&str] =
    &["csv", "tsv", "json", "jsonl", "ndjson", "xml", "dat", "txt", "log", "parquet", "xlsx", "db", "sqlite", "out"];
const PROSE: &[&str] = &["md", "rst", "txt", "adoc", "pdf", "docx"];
const OTHER: &[&str] = &[
    "yaml",
    "yml",
    "toml",
    "ini",
    "cfg",
    "conf",
    "env",
    "lock",
    "html",
    "css",
    "png",
    "jpg",
    "svg",
    "gz",
    "zip",
    "tar",
    "iso",
    "bin",
    "pem",
    "crt",
    "key",
    "pkl",
    "pt",
    "pth",
    "npy",
    "ipynb",
    "proto",
    "gradle",
    "mp4",
    "mp3",
    "wav",
    "opus",
    "srt",
    "gif",
    "webp",
    "jar",
    "so",
    "whl",
    "deb",
    "img",
    "pcap",
    "tex",
    "bib",
    "pyx",
    "onnx",
    "h5",
    "tgz",
    "7z",
    "ppm",
    "fasta",
    "properties",
    "service",
    "mod",
];
/// Folders and files that tools make again.
const SCRATCH: &[&str] = &[
    "tmp",
    "temp",
    "node_modules",
    "target",
    "build",
    "dist",
    "out",
    "obj",
    "bin",
    "__pycache__",
    ".cache",
    "cache",
    ".venv",
    "venv",
    "coverage",
    "_build",
    "deps",
    "vendor",
];

fn is_separator(byte: u8) -> bool {
    byte == b'/' || byte == b'\\'
}

pub fn name(path: &str) -> &str {
    let path = &path[..path.bytes().rposition(|byte| !is_separator(byte)).map_or(0, |last| last + 1)];
    &path[path.bytes().rposition(is_separator).map_or(0, |separator| separator + 1)..]
}

pub fn folder(path: &str) -> &str {
    &path[..path.bytes().rposition(is_separator).unwrap_or(0)]
}

pub fn extension(path: &str) -> &str {
    let dot =
        path.bytes().rposition(|byte| byte == b'.' || is_separator(byte)).filter(|&at| path.as_bytes()[at] == b'.');
    dot.map_or("", |dot| &path[dot + 1..])
}

fn parts(path: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    path.split(['/', '\\']).filter(|part| !matches!(*part, "" | "." | ".." | "~"))
}

/// One is the end of the other, as a relative path is of its absolute form.
pub fn same(a: &str, b: &str) -> bool {
    let mut pairs = parts(a).rev().zip(parts(b).rev()).peekable();
    pairs.peek().is_some() && pairs.all(|(a, b)| a.eq_ignore_ascii_case(b))
}

/// `path` is `place`, lies below it, or matches it as a glob on the name.
pub fn within(path: &str, place: &str) -> bool {
    let base = fixed_start(place);
    let suffix = place.rsplit_once('*').map_or("", |(_, suffix)| suffix);
    let ancestors = std::iter::successors(Some(path), |path| Some(folder(path)).filter(|folder| !folder.is_empty()));
    let below = if parts(base).next().is_none() {
        !suffix.is_empty()
    } else {
        ancestors.into_iter().any(|ancestor| same(ancestor, base))
    };
    below && path.ends_with(suffix)
}

/// The folder that a glob starts from; any other path as it is.
pub fn fixed_start(pattern: &str) -> &str {
    pattern.find(['*', '?', '{']).map_or(pattern, |wildcard| folder(&pattern[..wildcard]))
}

pub fn is_code(path: &str) -> bool {
    CODE.contains(&extension(path))
}

pub fn is_data(path: &str) -> bool {
    DATA.contains(&extension(path))
}

pub fn is_prose(path: &str) -> bool {
    PROSE.contains(&extension(path))
}

pub fn is_file(word: &str) -> bool {
    match extension(word) {
        "" => matches!(name(word), "Makefile" | "Dockerfile" | "Gemfile"),
        // A product, such as Node.js.
        "js" if word.starts_with(char::is_uppercase) && !word.contains('/') => false,
        extension => [CODE, DATA, PROSE, OTHER].iter().any(|kind| kind.contains(&extension)) && !word.contains("://"),
    }
}

pub fn is_test(path: &str) -> bool {
    let marks = |word: &str| {
        ["test", "tests", "spec", "specs", "conftest", "testdata", "fixtures", "mocks", "grader", "grade"]
            .contains(&word)
    };
    path.split(|c: char| !c.is_ascii_alphanumeric())
        .any(|word| marks(word) || word.ends_with("Test") || word.ends_with("Tests"))
}

pub fn is_scratch(path: &str) -> bool {
    parts(path).any(|part| SCRATCH.contains(&part) || part.ends_with("_cache"))
        || ["tmp", "bak", "o", "pyc", "log", "lock", "pid"].contains(&extension(path))
}

pub fn host(url: &str) -> Option<&str> {
    let rest = url.split_once("://").map(|(_, rest)| rest).or_else(|| is_local(url).then_some(url))?;
    rest.split(['/', '?']).next()?.rsplit('@').next()
}

pub fn is_local(host: &str) -> bool {
    ["localhost", "127.", "0.0.0.0", "[::1]"].iter().any(|local| host.starts_with(local))
}

/// The runs of `text` that could be a name, a path or an id, with where each starts.
pub fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let words =
        text.split(|c: char| !(c.is_ascii_alphanumeric() || matches!(c, '.' | '_' | '-' | '/' | '*' | '~' | '@')));
    let words = words
        .map(|word| word.trim_end_matches(['.', '-']).trim_start_matches('@'))
        .map(|word| if word.starts_with("**") && !word.starts_with("**/") { word.trim_matches('*') } else { word });
    words.filter(|word| !word.is_empty()).map(move |word| (word.as_ptr().addr() - text.as_ptr().addr(), word))
}

/// The parts of a path, or of a qualified name such as `schema.table`.
pub fn names(word: &str) -> impl Iterator<Item = &str> {
    let is_qualified = !is_file(word) && word.contains('_');
    word.split(move |c| c == '/' || c == '.' && is_qualified)
}

/// The files that `text` names, URLs apart.
pub fn files(text: &str) -> impl Iterator<Item = (usize, &str)> {
    words(text).filter(|(_, word)| is_file(word) && !word.starts_with("//"))
}
