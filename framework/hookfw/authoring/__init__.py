"""For those who write hooks and configs: `init`'s templates, `validate`, `test` and `try-repo`."""
