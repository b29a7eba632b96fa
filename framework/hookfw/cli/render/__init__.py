"""Tables, reports and progress bars for people."""
