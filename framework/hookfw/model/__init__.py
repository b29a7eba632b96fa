"""The values that compile and dispatch share."""
