"""From scopes and sources to a plan."""
