"""What the tests share: scratch homes, real git repos, and real clients."""
