"""Copies of the files that a shell call could destroy, and putting them back."""
