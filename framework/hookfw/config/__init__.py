"""YAML to validated values: configs, manifests, lock files, and edits that keep bytes."""
