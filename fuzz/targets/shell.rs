//! Any text as a shell command; after a NUL come its output, the answer and the prompt.
#![no_main]

use serde_json::json;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let text = String::from_utf8_lossy(data);
    let mut parts = text.split('\0');
    let [command, output, answer, prompt] = ["", "", "Done.", "Fix it"].map(|default| parts.next().unwrap_or(default));
    let input = json!({"command": command, "dangerouslyDisableSandbox": true});
    let result =
        json!({"type": "tool_result", "tool_use_id": "1", "content": output, "is_error": output.starts_with('E')});
    let run = json!([
        {"role": "user", "content": prompt},
        {"role": "assistant", "content": [{"type": "tool_use", "id": "1", "name": "Bash", "input": input}]},
        {"role": "user", "content": [result]},
        {"role": "assistant", "content": answer},
    ]);
    obstrace_fuzz::prompts(run.to_string().as_bytes()).iter().for_each(obstrace_fuzz::analyse);
});
