"""Keeping the policy that the user accepted in force, whatever else git brings.

A policy is files: a config, its lock and its local hook code. Each file applies as it is on disk
if the user or the remote's default branch made it so. Otherwise its accepted copy stands in.
"""
