#!/bin/sh
# An ordinary Claude Code hook: what it prints at SessionStart goes to the model.
cd "$CLAUDE_PROJECT_DIR" || exit 0
changes=$(git --no-optional-locks status --short 2>/dev/null | head -n 20)
[ -n "$changes" ] || exit 0

branch=$(git branch --show-current)
echo "You are on ${branch:-a detached HEAD}. These changes are not committed; do not discard them:"
printf '%s\n' "$changes"
