//! Any bytes as a file, through to the verdict.
#![no_main]

use obstrace_core::text::{Secrets, show};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    for prompt in obstrace_fuzz::prompts(data) {
        let split = prompt.durations().split;
        assert_eq!(split.breakdown_ms.total(), split.wall_ms.unwrap_or(0));
        serde_json::to_vec(&(prompt.summary(), prompt.critical_path())).unwrap();
        for event in prompt.events() {
            assert!(event.parent < Some(event.n));
            serde_json::to_vec(&prompt.view(event)).unwrap();
            Secrets::Masked.clean(&show::headline(&prompt, event));
        }
        obstrace_fuzz::analyse(&prompt);
    }
});
