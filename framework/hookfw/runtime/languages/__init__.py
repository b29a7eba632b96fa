"""One runner for each way that a hook can be written."""
