"""Plumbing that both halves share. Light enough for dispatch: no heavy imports."""
