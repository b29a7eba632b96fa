"""The decision log: writing, masking and querying it."""
