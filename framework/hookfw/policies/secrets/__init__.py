"""Guards that keep credentials from the model and out of files, and their one detector."""
