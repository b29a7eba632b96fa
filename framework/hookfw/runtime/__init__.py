"""Dispatch: from one event and the plan to one reply. Imports no third-party package."""
