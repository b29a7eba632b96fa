"""`status`: where each of many repositories stands. It reads their files, and runs none."""
