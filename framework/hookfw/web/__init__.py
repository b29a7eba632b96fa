"""`hookfw serve`: the event receiver and the dashboard."""
