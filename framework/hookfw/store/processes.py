from hookfw.store.addresses import without_secrets

__all__ = ["without_secrets"]
