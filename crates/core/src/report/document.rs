//! The shell around every view: its policy, style and script.

use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use sha2::{Digest, Sha256};

use crate::Problems;
use crate::text::{Secrets, show};

const STYLE: &str = include_str!("assets/report.css");
const SCRIPT: &str = include_str!("assets/report.js");

const KEYS: [(&str, &str); 10] = [
    ("j k", "Next and previous step, or prompt in the list"),
    ("Enter", "Unfold or fold"),
    ("d", "The first divergence"),
    ("e", "Its evidence"),
    ("m", "The next marked or failed step"),
    ("h l", "Hide and show a subagent's steps"),
    ("s", "Hide and show those of all subagents"),
    ("/", "Search"),
    ("u", "Up to all prompts"),
    ("?", "These keys"),
];

/// No request, and no script but ours. A browser hashes the script after it has turned CRLF into LF.
static POLICY: LazyLock<String> = LazyLock::new(|| {
    let hash = BASE64_STANDARD.encode(Sha256::digest(SCRIPT.replace("\r\n", "\n")));
    format!(
        "default-src 'none'; script-src 'sha256-{hash}'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"
    )
});

pub fn report(title: &str, main: &Markup, footer: &Markup) -> String {
    let body = html! {
        header.top {
            b.logo { "obs" }
            a #up href="#" hidden { "← All prompts" }
            button #show-keys { "Keys" }
            button #theme { "Light / dark" }
        }
        main { (main) }
        (footer)
    };
    shell(title, &body)
}

pub fn embedded(main: &Markup) -> String {
    shell("obs", &html! { main.embedded { (main) } })
}

fn shell(title: &str, body: &Markup) -> String {
    let document = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(*POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(STYLE)) }
            }
            body {
                (body)
                dialog #keys aria-label="Keys" {
                    h2 { "Keys" }
                    dl {
                        @for (keys, action) in KEYS {
                            dt { @for key in keys.split(' ') { kbd { (key) } } }
                            dd { (action) }
                        }
                    }
                    button { "Close" }
                }
                script { (PreEscaped(SCRIPT)) }
            }
        }
    };
    document.into_string()
}

pub fn footer(problems: &Problems, secrets: Secrets) -> Markup {
    let counts = problems.counts().map(|(problem, count)| format!("{} {count}", problem.to_string().replace('_', " ")));
    let counts = counts.collect::<Vec<_>>().join(", ");
    html! {
        footer {
            @if !counts.is_empty() { p { "Skipped or guessed while reading: " (counts) "." } }
            @for detail in problems.details() { p { code { (secrets.clean(&detail.to_string())) } } }
            p {
                "Made by obs " (env!("CARGO_PKG_VERSION")) ". Times are in " (show::ZONE.iana_name().unwrap_or("local time")) ". "
                @match secrets {
                    Secrets::Masked => "Credentials of the common kinds are masked.",
                    Secrets::Shown => strong { "Credentials are not masked." },
                }
            }
        }
    }
}
