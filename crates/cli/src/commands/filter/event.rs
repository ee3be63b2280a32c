use obstrace_core::PromptTree;
use obstrace_core::text::duration;
use obstrace_core::tree::Event;

use crate::output::{BOLD, DIM, PLAIN, Page, show};

/// One event with nothing left out.
pub fn draw(page: &mut Page, tree: &PromptTree, event: &Event) {
    let mut view = tree.view(event);
    page.heading(tree);
    page.blank();
    let facts = [
        Some(format!("#{} {}", event.n, view.name.take().unwrap_or_else(|| event.label()))),
        view.outcome.map(|outcome| outcome.to_string()),
        event.response().map(show::about),
        view.stop_reason,
        view.duration_ms.map(duration),
        view.run_ms.map(|millis| format!("ran {}", duration(millis))),
        view.permission_ms.map(|millis| format!("waited {} for permission", duration(millis))),
        view.tool_use_id,
    ];
    page.block(show::style(event), 0, &facts.into_iter().flatten().collect::<Vec<_>>().join(" · "));
    let mut places: Vec<_> = event.sources.iter().map(|source| (&source.file, source.line)).collect();
    // One line of an OTLP file holds many records.
    places.dedup();
    for (file, line) in places {
        page.block(DIM, 0, &format!("{file}:{line}"));
    }
    let input = view.input.map(|mut input| {
        page.secrets.value(&mut input);
        show::arguments(&input)
    });
    let thinking = view.thinking.map(|text| if text.is_empty() { "(not recorded)".to_owned() } else { text });
    for (title, text) in [("input", input), ("thinking", thinking), ("text", view.text), ("output", view.output)] {
        if let Some(text) = text {
            page.blank();
            page.line(BOLD, title);
            page.block(PLAIN, 2, if text.is_empty() { "(empty)" } else { &text });
        }
    }
}
