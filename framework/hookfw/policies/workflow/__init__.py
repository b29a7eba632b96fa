"""Hooks that keep the work good: the gate, checks, linting, and forwarding events."""
