//! Patterns that are compiled while the file is read, so that a bad one is reported with its line.

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline)]
pub(super) struct Glob(#[schemars(with = "String")] globset::GlobMatcher);

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline)]
pub(super) struct Regex(#[schemars(with = "String")] pub regex::Regex);

impl TryFrom<String> for Glob {
    type Error = globset::Error;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Ok(Self(globset::GlobBuilder::new(&text).backslash_escape(true).build()?.compile_matcher()))
    }
}

impl TryFrom<String> for Regex {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        regex::Regex::new(&text).map(Self).map_err(|error| {
            let error = error.to_string();
            let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
            format!("bad regular expression: {cause}; put a backslash before a character to match it as it is")
        })
    }
}

impl Glob {
    pub fn text(&self) -> &str {
        self.0.glob().glob()
    }

    pub fn matches(&self, text: &str) -> bool {
        self.0.is_match(text)
    }
}
