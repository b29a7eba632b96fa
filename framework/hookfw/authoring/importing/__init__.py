"""`hookfw import`: moving hand-written hooks from a settings file into a config."""
