"""The built-in hooks. Each folder has a manifest, like any hook repo."""
