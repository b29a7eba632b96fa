"""Edits to a host's JSON settings that keep all other bytes."""
