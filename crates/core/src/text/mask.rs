use std::borrow::Cow;
use std::sync::{LazyLock, OnceLock};

use aho_corasick::AhoCorasick;
use regex::{Captures, Regex};
use serde_json::Value;

const MASK: &str = "[masked]";
const SECRET_NAME: &str = r"(?:pass(?:word|wd|phrase)|_pass|_pwd|secret|token|credentials?|(?:api|access|account|private|secret|signing|encryption|master|license)[_-]?key)";

/// Each kind of credential: words without which it cannot occur, and its pattern. The pattern's
/// groups are what gets masked. The words spare most text the cost of compiling any pattern.
const KINDS: &[(&[&str], &str)] = &[
    (&["private key"], r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----((?su:.)*?)(?:-----END|$)"),
    (
        &["sk-", "k_live_", "k_test_", "whsec_"],
        r"(?:\b|\\[nt])(sk-[\w-]{20,}|[sr]k_(?:live|test)_\w{10,}|whsec_\w{16,})",
    ),
    (
        &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-"],
        r"((?:gh[pousr]_|github_pat_|glpat-)[\w-]{16,})",
    ),
    (&["akia", "asia", "aiza", "ya29."], r"(A[KS]IA[0-9A-Z]{16}|AIza[\w-]{30,}|ya29\.[\w.-]{20,})"),
    (&["xox", "xapp-", "hooks.slack.com"], r"((?:xox[a-z]|xapp)-[\w-]{10,})|hooks\.slack\.com/services/([\w/]{16,})"),
    (
        &["npm_", "pypi-", "hf_", "sg.", "dop_v1_", "shpat_", "hvs.", "gsk_", "xai-", "age-secret-key-"],
        r"(?:\b|\\[nt])((?:npm_|hf_|dop_v1_|shpat_|gsk_|xai-|AGE-SECRET-KEY-)[A-Za-z0-9]{30,}|(?:pypi-|hvs\.)[\w-]{40,}|SG\.[\w-]{16,}\.[\w-]{16,})",
    ),
    (
        &["sig=", "signature=", "/api/webhooks/"],
        r"[?&](?:sig|(?:X-Amz-|X-Goog-)?Signature)=([\w%/+=-]{16,})|discord(?:app)?\.com/api/webhooks/\d+/([\w-]{16,})",
    ),
    (&["eyj"], r"(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)"),
    (&["://"], r"://(?u:[^/:@ \t\n])*:((?u:[^/ \t\n\x22\x27])+)@"),
    (
        &["bearer", "authorization", "cookie:"],
        r#"(?i)\bbearer +([\w.~+/=-]*\d[\w.~+/=-]*|[\w.~+/=-]{20,})|authorization\\?["']?\s*[:=]\s*\\?["']?(?:basic|token|bearer) +([\w.~+/=-]{6,})|cookie: *([\w-]+=(?u:[^\n"'])+)"#,
    ),
    (
        &["curl ", "mysql", "sshpass", "login "],
        r#"\bcurl (?u:[^\n|;])*?(?:-u|--user)[ =]?["']?[\w.@-]+:((?u:[^ \n"'$])+)|\bmysql\w* (?u:[^\n|;])*?\B-p["']?((?u:[^ \n"'$])+)|sshpass -p ?["']?((?u:[^ \n"'$])+)|\bmachine [\w.-]+\s+login [\w.@-]+\s+password ((?u:[^ \n"'$])+)|\bdocker login (?u:[^\n|;])*?\B-p ["']?((?u:[^ \n"'$])+)"#,
    ),
    (
        &["pass", "_pwd", "secret", "token", "credential", "key"],
        // A quoted value of any shape, an unquoted one after `=`, or one that holds a digit after `: ` or a flag.
        r#"(?i)NAME(?:\\?["']?[ \t]*(?::=?|=>?)[ \t]*\\?["']((?u:[^"'\\\n$<{]){4,})|=((?u:[^ \t\n"'\\&;,$<{(=])(?u:[^ \t\n"'\\&;,]){3,})|[ \t]*[:=][ \t]+([\w./+!@#%^*~=-][\w./+!@#%^*~=$&?-]{5,}[(\[]?))|--[a-z-]*NAME +["']?([\w./+!@#%^*~=-]{6,})"#,
    ),
];

struct Masker {
    words: AhoCorasick,
    kind_of_word: Vec<usize>,
    patterns: Vec<OnceLock<Regex>>,
}

static MASKER: LazyLock<Masker> = LazyLock::new(|| {
    let words = KINDS.iter().flat_map(|(words, _)| *words);
    let mut builder = AhoCorasick::builder();
    builder.ascii_case_insensitive(true).kind(Some(aho_corasick::AhoCorasickKind::DFA));
    Masker {
        words: builder.build(words).expect("few short words"),
        kind_of_word: KINDS.iter().enumerate().flat_map(|(kind, (words, _))| words.iter().map(move |_| kind)).collect(),
        patterns: KINDS.iter().map(|_| OnceLock::new()).collect(),
    }
});

fn compile(pattern: &str) -> Regex {
    Regex::new(&format!("(?-u){}", pattern.replace("NAME", SECRET_NAME))).expect("a valid pattern")
}

/// Replaces credentials of the common kinds with `[masked]`.
pub fn mask(text: &str) -> Cow<'_, str> {
    // Colour codes, as `grep --color` writes them, can split a credential. They stay where they hide none.
    if memchr::memchr(0x1b, text.as_bytes()).is_some() {
        let plain = super::defuse(text);
        let masked = mask_plain(&plain);
        if masked != plain {
            return masked.into_owned().into();
        }
    }
    mask_plain(text)
}

fn mask_plain(text: &str) -> Cow<'_, str> {
    let hits = MASKER.words.find_overlapping_iter(text);
    let kinds = hits.fold(0u32, |kinds, hit| kinds | 1 << MASKER.kind_of_word[hit.pattern().as_usize()]);
    let mut text = Cow::Borrowed(text);
    for kind in (0..KINDS.len()).filter(|kind| kinds >> kind & 1 == 1) {
        let pattern = MASKER.patterns[kind].get_or_init(|| compile(KINDS[kind].1));
        if let Cow::Owned(masked) = pattern.replace_all(&text, mask_group) {
            text = masked.into();
        }
    }
    text
}

fn mask_group(found: &Captures<'_>) -> String {
    let whole = found.get_match();
    let secret = found.iter().skip(1).flatten().next().unwrap_or(whole);
    let before = &whole.as_str()[..secret.start() - whole.start()];
    let after = &whole.as_str()[secret.end() - whole.start()..];
    // After a bare space, plain letters are prose or code: `token: string`, `--token expired`.
    let is_word = before.ends_with(' ')
        && secret.len() < 20
        && !before.to_ascii_lowercase().contains("authorization")
        && !before.to_ascii_lowercase().starts_with("pass")
        && secret.as_str().bytes().all(|byte| byte.is_ascii_alphabetic() || b"._".contains(&byte));
    // Unquoted, it may be code that fetches the credential: `os.environ["TOKEN"]`, `api_key=api_key`.
    let code = super::regex!(
        r"(?-u)^(?:[A-Za-z_][\w.]*(?:[(\[]$|[(\[][\w.]*[)\]]*$)|(?:process|import|os|env|self|this|config|settings|args|req|params)\.[A-Za-z_]|(?:string|String|boolean|required|optional|undefined|None|null|true|false|True|False)\)*$)"
    );
    let name = before.trim_end_matches([' ', '=', ':']).to_ascii_lowercase();
    let value = secret.as_str().trim_end_matches(')');
    let is_name = value.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_') && value.contains('_');
    let is_code = before.ends_with([' ', '=']) && (code.is_match(secret.as_str()) || is_name && value.ends_with(&name));
    if is_word || is_code { whole.as_str().to_owned() } else { format!("{before}{MASK}{after}") }
}

fn names_a_secret(key: &str) -> bool {
    static NAME: LazyLock<Regex> = LazyLock::new(|| compile("(?i)(?:NAME|authorization|cookie)$"));
    (MASKER.words.is_match(key) || key.eq_ignore_ascii_case("cookie")) && NAME.is_match(key)
}

/// Whether credentials in trace text are shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Secrets {
    #[default]
    Masked,
    Shown,
}

impl Secrets {
    pub fn text(self, text: &str) -> Cow<'_, str> {
        match self {
            Self::Masked => mask(text),
            Self::Shown => text.into(),
        }
    }

    /// Defused and masked. Escapes go first, since one could split a credential.
    pub fn clean(self, text: &str) -> String {
        self.text(&super::defuse(text)).into_owned()
    }

    /// Masks every string and key, and the whole value under a key such as `password`.
    pub fn value(self, value: &mut Value) {
        match value {
            _ if self == Self::Shown => {}
            Value::String(text) => {
                if let Cow::Owned(masked) = mask(text) {
                    *text = masked;
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.value(item)),
            Value::Object(fields) => {
                for (key, field) in fields.iter_mut() {
                    match field {
                        Value::String(text) if !text.is_empty() && names_a_secret(key) => *field = MASK.into(),
                        _ => self.value(field),
                    }
                }
                if fields.keys().any(|key| mask(key) != *key) {
                    *fields =
                        std::mem::take(fields).into_iter().map(|(key, field)| (mask(&key).into(), field)).collect();
                }
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn common_credentials_are_masked() {
        let secret = "Zx9Qw8Er7Ty6Ui5Op4As3Df2Gh1Jk0LmNb";
        for template in [
            "sk-ant-api03-@",
            "ghp_@",
            "xoxb-@",
            "Authorization: Bearer @",
            "curl -u me:@ example.com",
            "export DB_PASSWORD=@",
            "aws_secret_access_key = @",
            r#"{"api_key": "@"}"#,
            r#"{\"client_secret\":\"@\"}"#,
            "login --token @",
            "\x1b[01;31mghp_\x1b[m@",
            "\x1b[32msk-@\x1b[0m",
            "token := \"@\"",
            "password: p$&@",
            "machine example.com login me password @",
            "docker login -u me -p @",
            "https://files.example.com/a?sv=1&sig=@",
            "https://example.com/?access_token=@&page=2",
            "-----BEGIN RSA PRIVATE KEY-----\n@",
        ] {
            let text = template.replace('@', secret);
            assert!(!mask(&text).contains("Zx9Qw8"), "{text}");
        }
        assert_eq!(mask("postgres://app:hunter2@db/shop"), "postgres://app:[masked]@db/shop");
    }

    #[test]
    fn ordinary_text_stays() {
        for text in [
            "max_tokens: 4096",
            "token: string",
            "the task-notification-for-the-agent",
            "TOKEN=$TOKEN",
            "http://localhost:3000/@me",
            "const token = process.env.GH_TOKEN;",
            "csrfToken = document.querySelector('meta')",
            "Client(api_key=api_key, token=os.environ['TOKEN'], secret=load_secret())",
            "password: string;",
            "Enter your password to log in; the token expired.",
            "commit 707ffbe1c9d04a55b3e2f6a8d7c1b0e9f3a2d4c6 in task-9f3a2d4c6b0e9f3a2d4c6b0e9",
            "\x1b[31mFAILED\x1b[0m test_password_reset.py",
        ] {
            assert_eq!(mask(text), text);
        }
    }

    #[test]
    fn a_key_can_mark_its_value_as_secret() {
        let mut value = serde_json::json!({"password": "abc", "input_tokens": 5, "path": "a"});
        Secrets::Masked.value(&mut value);
        assert_eq!(value, serde_json::json!({"password": MASK, "input_tokens": 5, "path": "a"}));
    }
}
