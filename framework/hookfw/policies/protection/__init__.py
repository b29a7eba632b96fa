"""The built-in hook that keeps the other hooks on."""
