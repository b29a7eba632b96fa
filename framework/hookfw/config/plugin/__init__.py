"""Reading a Claude Code plugin as a source of hooks."""
