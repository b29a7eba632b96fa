"""Running hooks on past or made-up calls, for `explain`, `replay` and `autoupdate --replay`."""
