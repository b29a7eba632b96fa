"""What `hookfw` exports to hook authors, and the event behind it."""
