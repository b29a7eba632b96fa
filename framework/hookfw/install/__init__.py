"""Settings entries, receipts and the launcher: what puts a plan in force."""
