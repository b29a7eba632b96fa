"""A file for each command: it parses, calls and prints."""
