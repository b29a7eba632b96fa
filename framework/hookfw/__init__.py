"""The hook author's API. With `hookfw.testing`, this is all of hookfw that is public."""

from hookfw.api.context import Context
from hookfw.api.decorator import hook
from hookfw.api.verdicts import (
    Verdict,
    allow,
    approve,
    ask,
    deny,
    instruct,
    notify,
    redact,
    rewrite,
)

__all__ = [
    "Context",
    "Verdict",
    "allow",
    "approve",
    "ask",
    "deny",
    "hook",
    "instruct",
    "notify",
    "redact",
    "rewrite",
]
