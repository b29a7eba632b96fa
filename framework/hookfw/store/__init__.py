"""Git sources, the cache that holds them, and the packages that their hooks need."""
