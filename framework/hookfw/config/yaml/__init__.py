"""Reading YAML with positions, and edits that keep all other bytes."""
