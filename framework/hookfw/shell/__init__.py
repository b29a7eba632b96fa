"""One model of what a tool call runs, reads and writes. Nothing here runs a command."""
