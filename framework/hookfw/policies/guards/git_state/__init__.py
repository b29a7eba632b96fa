"""What the git guards work out from a repository, once a command looks as if it matters."""

# Programs that install git hooks.
MANAGERS = ("pre-commit", "pre_commit", "prek", "lefthook", "husky", "hk", "overcommit")
