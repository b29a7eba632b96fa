- id: block-sudo
  description: Denies sudo, doas, su and pkexec, wherever in the command they run.
  language: python
  entry: system.py:block_sudo
  tools: [Bash]
  parameters:
    allow_patterns:
      type: "string[]"
      default: []
      description: Commands that may run, by their first words, such as `sudo systemctl * nginx`. `*` stands for any words.

- id: block-rm-rf
  description: Denies `rm -r` and `find -delete` of the project root, its .git, home, anything else outside the project, or a path that cannot be worked out. What is below the project root or /tmp may go.
  language: python
  entry: removal.py:block_rm_rf
  tools: [Bash]
  timeout: 30
  parameters:
    allow_paths:
      type: "string[]"
      default: []
      description: Further folders that may be deleted, with all that is in them.

- id: block-push-master
  description: Denies a push that updates or deletes a protected branch, whether it is named, checked out, or taken in by `--all` or `--mirror`.
  language: python
  entry: git.py:block_push_master
  tools: [Bash]
  parameters:
    protected_branches:
      type: "string[]"
      default: [main, master]
      description: Branch names or globs, such as `release/*`.

- id: block-force-push
  description: Denies `git push` with `--force`, `-f` or a `+refspec`. `--force-with-lease` passes.
  language: python
  entry: git.py:block_force_push
  tools: [Bash]

- id: block-destructive-git
  description: Denies git commands that throw work away. These are `reset --hard`, `clean -f`, a checkout or restore over changed files, `stash drop`, `stash clear` and `branch -D`.
  language: python
  entry: git.py:block_destructive_git
  tools: [Bash]

- id: block-no-verify
  description: Denies skipping git's hooks with `--no-verify`, `commit -n`, `-c core.hooksPath=` or `HUSKY=0`.
  language: python
  entry: git.py:block_no_verify
  tools: [Bash]

- id: block-curl-pipe-sh
  description: Denies running a download in a shell or an interpreter in the same call, unless its checksum or signature is checked first. A download that is read as data passes.
  language: python
  entry: system.py:block_curl_pipe_sh
  tools: [Bash]

- id: block-dangerous-commands
  description: Denies writing to or formatting a disk, fork bombs, recursive chmod or chown of root or home, shutting down, and DROP or TRUNCATE handed to a database client.
  language: python
  entry: system.py:block_dangerous_commands
  tools: [Bash]
  timeout: 30

- id: block-work-on-main
  description: Denies commit, merge, rebase and cherry-pick on a protected branch.
  language: python
  entry: git.py:block_work_on_main
  tools: [Bash]
  parameters:
    protected_branches:
      type: "string[]"
      default: [main, master]
      description: Branch names or globs, such as `release/*`.

- id: block-read-outside-cwd
  description: Denies reading files outside the project, by a file tool or by a shell command such as cat or grep.
  language: python
  entry: files.py:block_read_outside_cwd
  tools: [Bash, Read, Grep, Glob]
  timeout: 30
  parameters:
    allow_paths:
      type: "string[]"
      default: []
      description: Files and folders outside the project that may be read.

- id: block-env-files
  description: Denies reading or writing `.env` and `.env.*` files. Templates such as `.env.example` pass, as does checking that the file exists.
  language: python
  entry: files.py:block_env_files
  tools: [Bash, Read, Grep, Write, Edit, MultiEdit]
  timeout: 30

- id: block-secrets-write
  description: Denies writing key and credentials files, such as `id_rsa`, `*.pem`, `*.key` and `credentials`. Reading them passes.
  language: python
  entry: files.py:block_secrets_write
  tools: [Bash, Write, Edit, MultiEdit, NotebookEdit]
  parameters:
    additional_patterns:
      type: "string[]"
      default: []
      description: Further file names, as globs such as `*.tfvars`.

- id: block-infra-changes
  description: Denies the commands of terraform, kubectl, helm and the cloud CLIs that change something, and publishing a package or image. Reads, plans and dry runs pass.
  language: python
  entry: infra.py:block_infra_changes
  tools: [Bash]
  parameters:
    allow_patterns:
      type: "string[]"
      default: []
      description: Commands that may run, by their first words and options, such as `kubectl --context kind-* apply`.

- id: enforce-package-manager
  description: Denies installing, adding or removing packages with another manager than the one whose lockfile the project has. Knows npm, pnpm, Yarn, Bun, uv, Poetry and pip.
  language: python
  entry: packages.py:enforce_package_manager
  tools: [Bash]

- id: auto-approve-readonly
  description: Skips the permission prompt when every part of a call only reads, and only inside the project. It never overrides a deny or an ask.
  language: python
  entry: readonly.py:auto_approve_readonly
  traits: [approves, calls_model]
  tools: [Bash, Read, Grep, Glob]
  timeout: 30
  parameters:
    model:
      type: string
      default: ""
      description: A model, such as `haiku`, to ask through the `claude` CLI about commands that cannot be classified. Only a clear "read-only" within 20 seconds approves. Empty means never ask.
