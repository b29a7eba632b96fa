"""From a tree to the commands that it would run."""
