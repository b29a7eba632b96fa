"""The event names that hooks use. They are Claude Code's; other hosts map theirs onto them."""

# Events about one tool call, which `tools` and `paths` narrow.
TOOL_EVENTS = (
    "PreToolUse",
    "PermissionRequest",
    "PermissionDenied",
    "PostToolUse",
    "PostToolUseFailure",
    "PreSkillShellCommand",
)

# Those among them that come before the call, where a deny still stops it.
GUARD_EVENTS = ("PreToolUse", "PermissionRequest", "PreSkillShellCommand")

STOP_EVENTS = ("Stop", "SubagentStop")

# The events on which a host shows a message to the user.
SEEN_EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop")

# Those on which the agent can be given what an `async` hook printed. The first has an entry for it.
LATE_EVENTS = ("UserPromptSubmit", "PreToolUse", "PostToolUse")

# Every event that a hook may use.
EVENTS = (
    *TOOL_EVENTS,
    *STOP_EVENTS,
    "PostToolBatch",
    "UserPromptSubmit",
    "UserPromptExpansion",
    "SubagentStart",
    "SessionStart",
    "SessionEnd",
    "ConfigChange",
    "PreCompact",
    "PostCompact",
    "PreModelSwitch",
    "PostModelSwitch",
    "TaskCreated",
    "TaskCompleted",
    "Setup",
    "InstructionsLoaded",
    "Notification",
    "FileChanged",
    "StopFailure",
    "CwdChanged",
    "MessageDisplay",
    "Interrupt",
    "TeammateIdle",
    "Elicitation",
    "ElicitationResult",
    "DirectoryAdded",
)

# A hook on these replaces git's own work, so an entry that stays silent breaks worktrees.
REPLACING_EVENTS = ("WorktreeCreate", "WorktreeRemove")
