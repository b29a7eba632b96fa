"""The command line: one file per command. All printing for people lives here."""
