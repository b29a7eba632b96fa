"""`confirm-data-loss`: what a call would destroy that no copy of the project brings back."""
