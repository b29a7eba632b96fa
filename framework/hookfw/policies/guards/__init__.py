"""The guards: each is a few lines over `ctx.commands`, `ctx.reads` and `ctx.writes`."""
