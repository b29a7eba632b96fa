"""Git sources, the cache, environments, and choosing a tag."""
