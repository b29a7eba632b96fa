- id: sanitize-api-keys
  description: >-
    Replaces provider keys, JWTs, private keys and connection-string passwords in a tool's output
    before the model sees it. A failed call cannot be redacted, so there the user is told.
  language: python
  entry: guards.py:sanitize_api_keys
  events: [PostToolUse, PostToolUseFailure]
  tools: [Bash, Read, Grep, "mcp__*"]
  timeout: 30
  parameters:
    additional_patterns:
      type: "pattern[]"
      default: []
      description: More secrets to replace, each a `regex` and a `label`.

- id: block-hardcoded-secrets
  description: >-
    Denies a write that adds a credential to a file, known by its provider's pattern or as a random
    value for a name such as `api_key`. Placeholders, hashes, UUIDs and lock files pass.
  language: python
  entry: guards.py:block_hardcoded_secrets
  tools: [Bash, Write, Edit, MultiEdit, NotebookEdit]
  timeout: 30
  parameters:
    additional_patterns:
      type: "pattern[]"
      default: []
      description: More secrets to deny, each a `regex` and a `label`.
    allow_paths:
      type: "string[]"
      default: []
      description: Files that may hold credentials, as .gitignore patterns.

- id: warn-large-file-write
  description: Tells the model when it writes an unusually large file.
  language: python
  entry: guards.py:warn_large_file_write
  tools: [Bash, Write, Edit, MultiEdit, NotebookEdit]
  parameters:
    threshold_kb:
      type: number
      default: 1024
      description: The largest write that passes without a word, in KB.
