"""Compile: from configs and sources to a plan and settings entries."""
