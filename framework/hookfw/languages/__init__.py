"""A module for each language that a hook can be written in."""
