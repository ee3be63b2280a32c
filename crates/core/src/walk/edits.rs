//! The edits in a call's input, as a diff.

use std::time::Duration;

use serde_json::{Map, Value};
use similar::TextDiff;

use crate::text::Secrets;

/// The old and the new text in Claude Code's `Edit`, the API's text editor tool and the MCP filesystem server.
const PAIRS: [(&str, &str); 3] = [("old_string", "new_string"), ("old_str", "new_str"), ("oldText", "newText")];
const CONTEXT_LINES: usize = 3;
/// Past this the diff is still right, only longer than it need be.
const PATIENCE: Duration = Duration::from_millis(200);

/// Moves the edits out of `input`, which keeps the other arguments.
pub(super) fn take_diff(input: &mut Value, secrets: Secrets) -> Option<String> {
    let fields = input.as_object_mut()?;
    let mut edits = Vec::from_iter(take_edit(fields));
    if let Some(Value::Array(list)) = fields.get_mut("edits") {
        edits.extend(list.iter_mut().filter_map(|edit| take_edit(edit.as_object_mut()?)));
        if list.iter().all(|rest| rest.as_object().is_some_and(Map::is_empty)) && !list.is_empty() {
            fields.shift_remove("edits");
        }
    }
    let hunks: Vec<_> = edits.iter().flat_map(|(old, new)| hunks(&secrets.clean(old), &secrets.clean(new))).collect();
    (!edits.is_empty()).then(|| hunks.join("\n@@\n"))
}

fn take_edit(fields: &mut Map<String, Value>) -> Option<(String, String)> {
    let is_text = |key: &str| fields.get(key).is_some_and(Value::is_string);
    let (old, new) = match PAIRS.into_iter().find(|(old, new)| is_text(old) && is_text(new)) {
        Some((old, new)) => (Some(old), new),
        None if is_text("file_path") && is_text("content") => (None, "content"),
        None => return None,
    };
    let mut take = |key| fields.shift_remove(key).and_then(|text| serde_json::from_value(text).ok());
    Some((old.and_then(&mut take).unwrap_or_default(), take(new)?))
}

fn hunks(old: &str, new: &str) -> Vec<String> {
    let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let diff = TextDiff::configure().timeout(PATIENCE).diff_slices(&old, &new);
    // An edit that changes no line, or only a masked value, still shows its text.
    let groups = if old == new { vec![diff.ops().to_vec()] } else { diff.grouped_ops(CONTEXT_LINES) };
    let hunk = |ops: &Vec<_>| {
        let changes = ops.iter().flat_map(|op| diff.iter_changes(op));
        changes.map(|change| format!("{}{}", change.tag(), change.value())).collect::<Vec<_>>().join("\n")
    };
    groups.iter().map(hunk).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn edits_become_a_diff_and_the_other_arguments_stay() {
        let edits = [json!({"old_string": "a\nb", "new_string": "a\nc"}), json!({"oldText": "d", "newText": ""})];
        let mut input = json!({"file_path": "f", "edits": edits});
        assert_eq!(take_diff(&mut input, Secrets::Masked).unwrap(), " a\n-b\n+c\n@@\n-d");
        assert_eq!(input, json!({"file_path": "f"}));
    }

    #[test]
    fn a_written_file_is_all_new_and_other_content_is_no_edit() {
        assert_eq!(take_diff(&mut json!({"file_path": "f", "content": "a\n"}), Secrets::Masked).unwrap(), "+a");
        assert_eq!(take_diff(&mut json!({"channel": "c", "content": "a"}), Secrets::Masked), None);
    }
}
