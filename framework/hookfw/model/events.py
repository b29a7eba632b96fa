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

# WorktreeCreate and WorktreeRemove are left out: a hook there replaces git's own work, so an
# entry that stays silent breaks worktrees.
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

REPLACING_EVENTS = ("WorktreeCreate", "WorktreeRemove")
