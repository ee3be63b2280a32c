use obstrace_core::text::plural;
use obstrace_core::tools::Permissions;

use super::{MAX_ROWS, draw_table};
use crate::output::{BOLD, DIM, PLAIN, Page, Table, show};

pub fn draw(page: &mut Page, permissions: &Permissions) {
    let gates = permissions.by_command();
    let mut table = Table::new(&["permission", ">asked", ">denied", ">waited", ""]);
    for gate in gates.iter().take(MAX_ROWS) {
        let note = if gate.allow_candidate { "candidate for permissions.allow" } else { "" };
        let (asked, denied) = (gate.asked.to_string(), gate.denied.to_string());
        table.row(PLAIN, [gate.rule.clone(), asked, denied, show::millis(gate.wait_ms), note.to_owned()]);
    }
    draw_table(page, table, gates.len());

    let outside = &permissions.unsandboxed;
    if outside.calls == 0 {
        return;
    }
    page.blank();
    page.line(BOLD, &format!("{} with dangerouslyDisableSandbox", plural(outside.calls as usize, "call")));
    for (heading, tally) in [
        ("commands, candidates for sandbox.excludedCommands", &outside.commands),
        ("folders written, candidates for sandbox.filesystem.allowWrite", &outside.folders_written),
        ("folders read", &outside.folders_read),
        ("hosts, candidates for sandbox.network.allowedDomains", &outside.hosts),
    ] {
        super::tool::draw_tally(page, DIM, heading, tally);
    }
}
