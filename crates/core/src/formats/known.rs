//! Names that clients are known to write and obs has no use for. Any other is counted as unknown.

#[rustfmt::skip]
pub(super) fn line_type(name: &str) -> bool {
    matches!(name,
        "agent-name" | "ai-title" | "api-request-blob" | "api-request-route" | "atis-latch" | "control_request"
        | "control_response" | "conversation_reset" | "custom-title" | "file-history-snapshot" | "last-prompt"
        | "mode" | "permission-mode" | "queue-operation" | "rate_limit_event" | "stream_event" | "summary"
        | "tools-used" | "worktree-state")
}

pub(super) fn block_type(name: &str) -> bool {
    matches!(name, "document" | "image" | "image_url" | "input_image")
}

#[rustfmt::skip]
pub(super) fn message_field(name: &[u8]) -> bool {
    matches!(name,
        b"_offset_ms" | b"aborted" | b"apiBlockIndex" | b"apiErrorStatus" | b"apiErrorType" | b"api_error_status"
        | b"api_error_type" | b"attributionAgent" | b"attributionMcpServer" | b"attributionMcpTool"
        | b"attributionSkill" | b"brief" | b"error" | b"executedInput"
        | b"failedResponseHadNoToolCall" | b"holdsPersonsWords" | b"hookFeedback" | b"hookText" | b"hookTextLead"
        | b"hook_feedback" | b"interruptedByCancel" | b"interruptedMessageId" | b"isAbortedMidStream" | b"isReplay"
        | b"isVisibleInTranscriptOnly" | b"local_command_run" | b"madeBy" | b"mcpCallNotReadOnly" | b"mcpMeta"
        | b"origin" | b"ownNote" | b"perTurnEffort" | b"promptCacheRequested" | b"promptSource"
        | b"queueSkipAttachments" | b"repeatsCompactSummary" | b"requestedModel" | b"resendCannotCure" | b"rowSource"
        | b"sandboxed" | b"sentAtMs" | b"slug" | b"sourceToolAssistantUUID" | b"sourceToolUseID" | b"subagent_type"
        | b"summarizedTurnPromptUuids" | b"task_description" | b"thinkingDisplay" | b"thinkingDurationMs"
        | b"thinkingMetadata" | b"thinking_display" | b"thinking_duration_ms" | b"todos" | b"toolInputInvalid"
        | b"toolInputStreamMs" | b"toolLimits" | b"toolRefusal" | b"toolResultFileRefusal" | b"toolResultParts"
        | b"toolResultRemedy" | b"toolResultScreened" | b"toolResultWriteKind" | b"tool_result_meta"
        | b"tool_use_meta" | b"turnCompanion" | b"turnOrigin" | b"turnPosition" | b"userType")
}

#[rustfmt::skip]
pub(super) fn hook_event(name: &str) -> bool {
    matches!(name,
        "ConfigChange" | "CwdChanged" | "DirectoryAdded" | "Elicitation" | "ElicitationResult" | "FileChanged"
        | "InstructionsLoaded" | "PostModelSwitch" | "PreCompact" | "PreModelSwitch" | "PreSkillShellCommand"
        | "SessionEnd" | "SessionStart" | "Setup" | "TaskCompleted" | "TaskCreated" | "TeammateIdle"
        | "UserPromptExpansion" | "WorktreeCreate" | "WorktreeRemove")
}

#[rustfmt::skip]
pub(super) fn tool_hook_field(name: &[u8]) -> bool {
    matches!(name,
        b"context_window" | b"git" | b"mcp_server" | b"permission_mode" | b"permission_suggestions"
        | b"transcript_path")
}
