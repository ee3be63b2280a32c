//! Where a session can be cut: in the tree, and in the file.

use foldhash::HashSet;

use super::lines::Line;
use crate::formats::Glance;
use crate::json::{Cursor, Text};
use crate::tree::{Event, Source};
use crate::{Error, Format, PromptTree, Result};

/// The last event to keep. The model must see a result for each of its calls, so a cut within a response moves to
/// its end, or to before it if a result is missing.
pub(super) fn settle(tree: &PromptTree, n: u32) -> Result<u32> {
    let count = tree.events().len() as u32;
    if !(1..=count).contains(&n) {
        return Err(Error::Invalid(format!("prompt {} has no #{n}; its events are #1 to #{count}", tree.short_id())));
    }
    let steps = || tree.events().filter(|event| event.parent == Some(1));
    let end = steps().find(|step| step.n > n).map_or(count, |next| next.n - 1);
    let is_open =
        |step: &Event| tree.children(step).into_iter().filter_map(Event::call).any(|call| call.output.is_none());
    Ok(steps().rfind(|step| step.n <= n).filter(|step| is_open(step)).map_or(end, |step| step.n - 1))
}

/// A record in the file that has the whole prompt. Its first lines may also be in copies.
pub(super) fn transcript(tree: &PromptTree) -> Result<&Source> {
    let sources = tree.events().filter(|event| event.thread == 1).flat_map(|event| &event.sources);
    let last = sources.rev().find(|source| Glance::format_of(source.record()) == Some(Format::Transcript));
    let source = last.ok_or_else(|| {
        Error::Invalid(format!(
            "the transcript of prompt {} is not among the files, and Claude Code can go on from nothing else\n\
             it keeps transcripts in ~/.claude/projects, by default for 30 days",
            tree.short_id()
        ))
    })?;
    if Line::parse(&mut Cursor::new(source.record())).is_ok_and(|line| line.sidechain) {
        return Err(Error::Invalid(format!("{} is a subagent's; give the transcript of its session", source.file)));
    }
    Ok(source)
}

/// How many of the lines lead up to the cut.
pub(super) fn end(tree: &PromptTree, after: u32, lines: &[Line<'_>]) -> Option<usize> {
    let (kept, dropped): (Vec<_>, Vec<_>) = tree.events().partition(|event| event.n <= after);
    let (mut kept, dropped) = (uuids(&kept), uuids(&dropped));
    // Where the client has written a line twice, the first counts.
    let last =
        lines.iter().enumerate().filter(|(_, line)| line.uuid.as_ref().is_some_and(|uuid| kept.remove(uuid))).last()?.0;
    let prompt = lines[..=last].iter().rev().find_map(|line| line.prompt.as_ref());

    // What the client added before it asked the model again has no event: attached files, a skill's text, a summary.
    let (mut end, mut chain) =
        (last + 1, HashSet::from_iter(lines[..=last].iter().filter_map(|line| line.uuid.as_ref())));
    for (index, line) in lines.iter().enumerate().skip(end) {
        let Some(uuid) = &line.uuid else { continue };
        let is_addition = match &*line.kind {
            "assistant" => false,
            "user" => line.by_client && line.prompt.as_ref().is_none_or(|id| Some(id) == prompt),
            _ => true,
        };
        if !is_addition || dropped.contains(uuid) || !line.parent.as_ref().is_some_and(|parent| chain.contains(parent))
        {
            break;
        }
        chain.insert(uuid);
        end = index + 1;
    }
    Some(end)
}

fn uuids<'a>(events: &[&'a Event]) -> HashSet<Text<'a>> {
    let sources = events.iter().flat_map(|event| &event.sources);
    sources.filter_map(|source| Line::parse(&mut Cursor::new(source.record())).ok()?.uuid).collect()
}
