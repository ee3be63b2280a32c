//! A hook's `tool_response` is a structure; this gives back about the text that the model saw.

use serde_json::Value;

use crate::Payload;
use crate::json::{Cursor, Text};

pub(super) fn as_seen(response: &Payload) -> Text<'_> {
    if response.json().starts_with(b"\"")
        && let Ok(Some(text)) = Cursor::new(response.json()).string()
    {
        return text;
    }
    let value = response.value();
    let text = |pointer| value.pointer(pointer).and_then(Value::as_str);
    let seen = if let Some(stdout) = text("/stdout") {
        format!("{stdout}\n{}", text("/stderr").unwrap_or("")).trim().to_owned()
    } else if let Some(content) = text("/file/content") {
        content.to_owned()
    } else if let (Some(path), true) = (text("/filePath"), value.get("structuredPatch").is_some()) {
        format!("The file {path} has been written.")
    } else if let Some(names) = value["filenames"].as_array() {
        let names = names.iter().filter_map(Value::as_str).collect::<Vec<_>>().join("\n");
        let found = text("/content").map_or(names, str::to_owned);
        let cut = value["truncated"] == true || value.get("appliedLimit").is_some();
        match (found.is_empty(), cut) {
            (true, _) => "No files found".to_owned(),
            (false, true) => found + "\n(Results are truncated.)",
            (false, false) => found,
        }
    } else if value["content"].is_array() {
        Payload::of(&value["content"]).text().into_owned()
    } else {
        Payload::of(&value).text().into_owned()
    };
    seen.into()
}
