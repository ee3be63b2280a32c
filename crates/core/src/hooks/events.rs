//! The hook events of each version of Claude Code.

use super::Version;

/// Versions whose own list of events was read, and what each has beyond the one before.
/// A version in between counts as the older one, which is the safe side.
const RELEASES: &[(Version, &str)] = &[
    (
        OLDEST,
        "SessionStart UserPromptSubmit PreToolUse PostToolUse Notification PreCompact SubagentStop Stop SessionEnd",
    ),
    (Version(2, 0, 45), "PermissionRequest SubagentStart"),
    (Version(2, 0, 56), "PostToolUseFailure"),
    (Version(2, 0, 77), ""),
    (Version(2, 1, 50), "Setup TeammateIdle TaskCompleted ConfigChange WorktreeCreate WorktreeRemove"),
    (Version(2, 1, 78), "StopFailure PostCompact Elicitation ElicitationResult InstructionsLoaded"),
    (Version(2, 1, 100), "PermissionDenied TaskCreated CwdChanged FileChanged"),
    (Version(2, 1, 150), "PostToolBatch UserPromptExpansion"),
    (Version(2, 1, 196), "MessageDisplay"),
    (Version(2, 1, 275), "PreModelSwitch PostModelSwitch DirectoryAdded"),
    (NEWEST, "Interrupt PreSkillShellCommand"),
];

pub(super) const OLDEST: Version = Version(1, 0, 128);
pub(super) const NEWEST: Version = Version(2, 1, 358);
/// The newest version that is known to drop every hook in a file over one mistake in it.
pub(super) const LAST_STRICT: Version = Version(2, 1, 100);

/// A hook on a worktree event takes the place of git, and one on `FileChanged` sees only the files that it names.
const NOT_RECORDED: &[&str] = &["WorktreeCreate", "WorktreeRemove", "FileChanged"];

pub(super) fn known_to(client: Version) -> impl Iterator<Item = &'static str> {
    RELEASES.iter().filter(move |(version, _)| *version <= client).flat_map(|(_, events)| events.split_whitespace())
}

pub(super) fn to_record(client: Version) -> impl Iterator<Item = &'static str> {
    known_to(client).filter(|event| !NOT_RECORDED.contains(event))
}

/// Certainly so: the next version in the table still lacks it.
pub(super) fn is_unknown_to(client: Version, event: &str) -> bool {
    let next = RELEASES.iter().find(|(version, _)| *version >= client);
    next.is_some_and(|(version, _)| known_to(*version).all(|known| known != event))
}
