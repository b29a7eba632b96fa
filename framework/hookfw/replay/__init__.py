"""Asking hooks about calls that are not being made: for `explain`, `replay` and updates."""
