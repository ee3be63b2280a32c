//! The tools that the model was offered, where the trace has them.

use serde_json::Value;

use super::{Act, Run};

impl Run<'_, '_> {
    /// Each tool's name and the JSON Schema of its input.
    pub fn offered_tools(&self) -> Vec<(String, Value)> {
        let Some(Value::Array(tools)) = self.facts.prompt.tools.as_ref().map(crate::Payload::value) else {
            return Vec::new();
        };
        let describe = |tool: &Value| {
            let tool = tool.get("function").unwrap_or(tool);
            let schema = ["input_schema", "parameters", "inputSchema"].iter().find_map(|key| tool.get(key));
            Some((tool["name"].as_str()?.to_owned(), schema.cloned().unwrap_or_default()))
        };
        tools.iter().filter_map(describe).collect()
    }

    /// How the call's arguments break its tool's schema, as the end of "called it ...".
    pub fn schema_fault(&self, act: &Act<'_>) -> Option<String> {
        let (_, schema) = self.offered_tools().into_iter().find(|(name, _)| *name == act.call.name)?;
        let arguments = act.arguments().as_object()?;
        let required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let missing = required
            .into_iter()
            .find(|key| !arguments.contains_key(*key))
            .map(|key| format!("without the required `{key}`"));
        missing.or_else(|| {
            arguments.iter().find_map(|(key, value)| {
                let Some(property) = schema["properties"].get(key) else {
                    return (schema["additionalProperties"] == false)
                        .then(|| format!("with `{key}`, which it does not take"));
                };
                let fits_type = match property["type"].as_str() {
                    Some("string") => value.is_string(),
                    Some("integer" | "number") => value.is_number(),
                    Some("boolean") => value.is_boolean(),
                    Some("array") => value.is_array(),
                    _ => true,
                };
                let is_listed = property["enum"].as_array().is_none_or(|allowed| allowed.contains(value));
                (!value.is_null() && (!fits_type || !is_listed))
                    .then(|| format!("with a `{key}` that its schema does not allow"))
            })
        })
    }
}
