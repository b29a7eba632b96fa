on_error: deny
hosts: [claude, codex, gemini]
minimum_hookfw_version: 0.1.0
repos:
  - repo: builtin
    hooks:
      - id: block-sudo
        params: {allow_patterns: [sudo ls]}
  - repo: ../policies
    rev: v1.0.0
    hooks: all
