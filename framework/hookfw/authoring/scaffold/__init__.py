"""What `hookfw init` is made of: finding a template, asking its questions, rendering it."""
