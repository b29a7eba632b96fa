"""What git, find, npm and other programs do with their arguments."""
