"""The settings whose wrong value makes Claude Code ignore a whole file, hooks and all.

Each was tried on the release that the tests drive. Other keys are dropped one by one.
"""

from collections.abc import Callable, Iterator
from typing import Any

from hookfw.base.json_types import JsonObject
from hookfw.hosts.host import Flaw

_TESTS: dict[str, Callable[[Any], bool]] = {
    "a string": lambda value: isinstance(value, str),
    "true or false": lambda value: isinstance(value, bool),
    "true, false or null": lambda value: isinstance(value, bool | None),
    "true, false or an object": lambda value: isinstance(value, bool | dict),
    "a string or a list": lambda value: isinstance(value, str | list),
    "a list or null": lambda value: isinstance(value, list | None),
    "a number": lambda value: type(value) in (int, float),
    "an object": lambda value: isinstance(value, dict),
    "a list": lambda value: isinstance(value, list),
    "a list of strings": lambda value: (
        isinstance(value, list) and all(isinstance(item, str) for item in value)
    ),
}
# For each kind of value, the keys that take it. A dot leads into an object.
KEYS = {
    "a string": """
        $schema advisorModel agent apiKeyHelper attribution.commit attribution.pr
        autoMemoryDirectory autoUpdatesChannel awsAuthRefresh awsCredentialExport claudeMd
        defaultShell fileSuggestion.command fileSuggestion.type gcpAuthRefresh language
        minimumVersion model otelHeadersHelper outputStyle permissions.defaultMode
        permissions.disableAutoMode permissions.disableBypassPermissionsMode plansDirectory
        pluginTrustMessage prUrlTemplate proxyAuthHelper requiredMaximumVersion
        requiredMinimumVersion spinnerVerbs.mode statusLine.command statusLine.type tui
        worktree.baseRef
    """,
    "true or false": """
        agentPushNotifEnabled alwaysThinkingEnabled autoCompactEnabled autoDreamEnabled
        autoMemoryEnabled autoScrollEnabled awaySummaryEnabled axScreenReader disableAllHooks
        fastMode forceRemoteSettingsRefresh includeCoAuthoredBy includeGitInstructions
        inputNeededNotifEnabled prefersReducedMotion promptSuggestionEnabled respectGitignore
        respondToBashCommands sandbox.allowUnsandboxedCommands sandbox.autoAllowBashIfSandboxed
        sandbox.enableWeakerNestedSandbox sandbox.enabled sandbox.failIfUnavailable
        showClearContextOnPlanAccept showMessageTimestamps showThinkingSummaries showTurnDuration
        spinnerTipsEnabled syntaxHighlightingDisabled terminalProgressBarEnabled
        terminalTitleFromRename todoFeatureEnabled verbose voiceEnabled
        wheelScrollAccelerationEnabled
    """,
    "true, false or null": """
        allowManagedHooksOnly allowManagedMcpServersOnly allowManagedPermissionRulesOnly
        channelsEnabled disableAgentView disableArtifact disableBundledSkills
        disableClaudeAiConnectors disableRemoteControl disableSkillShellExecution disableWorkflows
        enableAllProjectMcpServers enableWorkflows enforceAvailableModels fastModePerSessionOptIn
        fileCheckpointingEnabled remoteControlAtStartup skipAutoPermissionPrompt
        skipDangerousModePermissionPrompt skipWebFetchPreflight useAutoModeDuringPlan
    """,
    "true, false or an object": "attribution",
    "a string or a list": "disabledMcpjsonServers enabledMcpjsonServers forceLoginOrgUUID",
    "a list or null": "blockedMarketplaces strictKnownMarketplaces",
    "a number": """
        cleanupPeriodDays feedbackSurveyRate skillListingBudgetFraction skillListingMaxDescChars
        statusLine.padding
    """,
    "an object": """
        autoMode enabledPlugins env fileSuggestion modelOverrides permissions pluginConfigs remote
        sandbox sandbox.filesystem sandbox.ignoreViolations sandbox.network skillOverrides
        spinnerVerbs statusLine voice worktree
    """,
    "a list": "allowedChannelPlugins permissions.allow permissions.ask permissions.deny sshConfigs",
    "a list of strings": """
        allowedHttpHookUrls autoMode.allow autoMode.environment autoMode.soft_deny availableModels
        claudeMdExcludes companyAnnouncements fallbackModel httpHookAllowedEnvVars
        permissions.additionalDirectories sandbox.excludedCommands spinnerVerbs.verbs
        worktree.sparsePaths worktree.symlinkDirectories
    """,
}
CHOICES = {
    "autoUpdatesChannel": "latest stable rc",
    "defaultShell": "bash powershell",
    "permissions.defaultMode": "acceptEdits auto bypassPermissions default dontAsk manual plan",
    "permissions.disableBypassPermissionsMode": "disable",
    "statusLine.type": "command",
}


def wrong_values(settings: JsonObject) -> Iterator[Flaw]:
    for kind, names in KEYS.items():
        for name in names.split():
            *outer, key = path = tuple(name.split("."))
            holder = settings.get(outer[0]) if outer else settings
            if not isinstance(holder, dict) or key not in holder:
                continue
            if not _TESTS[kind](holder[key]):
                yield path, f"`{name}` must be {kind}"
            elif name in CHOICES and holder[key] not in CHOICES[name].split():
                yield path, f"`{name}` must be one of: {CHOICES[name].replace(' ', ', ')}"
    yield from _other_flaws(settings)


def _other_flaws(settings: JsonObject) -> Iterator[Flaw]:
    if isinstance(plugins := settings.get("enabledPlugins"), dict):
        for name in (name for name in plugins if not isinstance(plugins[name], bool | list)):
            yield ("enabledPlugins", name), "a plugin must be set to true or false"
    if isinstance(line := settings.get("statusLine"), dict) and {"type", "command"} - line.keys():
        yield ("statusLine",), "`statusLine` needs a `type` and a `command`"
    if settings.get("cleanupPeriodDays") == 0:
        yield ("cleanupPeriodDays",), "`cleanupPeriodDays` must be above 0"
