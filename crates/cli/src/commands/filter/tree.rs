use obstrace_core::PromptTree;
use obstrace_core::text::excerpt;
use obstrace_core::tree::Step;

use crate::output::{DIM, Page, Table, show};

/// One line an event. A response's words and thinking, and a subagent's last message, follow on lines of their own.
pub fn draw(page: &mut Page, tree: &PromptTree) {
    page.heading(tree);
    page.blank();
    let mut table = Table::new(&[">", ">", "", ""]);
    for event in tree.events() {
        let indent = "  ".repeat(event.depth as usize);
        let (what, result) = match &event.step {
            Step::Model(response) => (show::about(response), response.stop_reason.as_deref().unwrap_or("").to_owned()),
            Step::Tool(call) => (show::headline(tree, event), show::outcome(call)),
            Step::Agent(agent) => (show::headline(tree, event), agent.ended.to_string()),
            Step::Prompt(_) | Step::Notice(_) => (show::headline(tree, event), String::new()),
        };
        let cells =
            [format!("#{}", event.n), show::event_time(event), format!("{indent}{}  {what}", event.label()), result];
        table.row(show::style(event), cells);
        let asides = match &event.step {
            Step::Model(response) => {
                let thinking =
                    response.thinking().map(|text| if text.is_empty() { "(not recorded)".to_owned() } else { text });
                vec![("thinks", thinking), ("says", Some(response.text()).filter(|text| !text.is_empty()))]
            }
            Step::Agent(_) => vec![("last message", tree.last_message(event.n))],
            _ => Vec::new(),
        };
        for (name, text) in asides.into_iter().filter_map(|(name, text)| Some((name, text?))) {
            table.row(
                DIM,
                [String::new(), String::new(), format!("{indent}  {name}: {}", excerpt(&text, 400)), String::new()],
            );
        }
    }
    page.table(table);
    let may_have_waited = tree.calls().any(|(event, _)| show::event_time(event).starts_with('~'));
    if may_have_waited {
        page.line(DIM, "~ may include a wait for permission");
    }
    page.blind_spots(&tree.blind_spots());
}
