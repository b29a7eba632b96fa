- id: protect-hooks
  description: >-
    Asks before the agent changes hookfw's config, lock, local hook files, cache or state, or a
    host's settings files, or runs a command such as `hookfw uninstall` or `hookfw disable`.
    Reading them passes. Blocks a settings change that drops hookfw's entries, sets
    `disableAllHooks` or sets a `HOOKFW_` variable.
  language: python
  entry: guard.py:protect_hooks
  traits: [asks]
  events: [PreToolUse, ConfigChange, SessionStart]
  tools: [Bash, Write, Edit, MultiEdit, NotebookEdit]
