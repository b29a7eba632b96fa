- id: block-sudo
  description: Denies sudo, doas, su and pkexec, wherever in the command they run.
  language: python
  entry: system.py:block_sudo
  judges: [elevates]
  traits: [default]
  tools: [Bash, PowerShell, "mcp__*"]
  parameters:
    allow_patterns:
      type: "string[]"
      default: []
      stricter: less
      description: Commands to allow, given by their first words, such as `sudo systemctl * nginx`. `*` stands for any number of words.

- id: block-rm-rf
  description: >-
    Denies deleting the project, your home folder or anything outside the project. It checks `rm -r`
    and `find -delete`, and also denies them for the project's `.git` and for a path that it cannot
    work out. It allows other paths below the project's root, a temp folder or another worktree of
    the repository, and a tool's cache.
  language: python
  entry: removal.py:block_rm_rf
  judges: [destroys tree, destroys file, destroys mounted files]
  traits: [default, reads_repo]
  tools: [Bash, PowerShell, "mcp__*"]
  timeout: 30
  parameters:
    allow_paths:
      type: "string[]"
      default: []
      stricter: less
      description: More folders that may be deleted, along with everything in them.

- id: block-push-master
  description: >-
    Denies a push that updates or deletes a protected branch. The branch may be named in the
    command, be the one that is checked out, be included by `--all` or `--mirror`, or follow from
    `push.default`, the upstream or a configured refspec. A remote in a temp folder is not
    protected. It asks before a pull request is merged, by a CLI, an API or an MCP tool, and before
    one of those commits to a protected branch.
  language: python
  entry: git.py:block_push_master
  judges: [publishes commits, publishes merge, publishes branch, runs unknown alias]
  traits: [default, asks, reads_repo]
  tools: [Bash, PowerShell, "mcp__*"]
  parameters:
    protected_branches:
      type: "string[]"
      default: [main, master]
      stricter: more
      description: The branches to protect, as names or globs such as `release/*`.

- id: block-force-push
  description: >-
    Denies `git push` with `--force`, `-f` or a `+refspec`, whether typed or configured. It allows
    `--force-with-lease`, and any push to a remote in a temp folder.
  language: python
  entry: git.py:block_force_push
  judges: [publishes commits, runs unknown alias]
  traits: [default, reads_repo]
  tools: [Bash, PowerShell, "mcp__*"]

- id: block-destructive-git
  description: >-
    Denies a git command that would throw work away, and names that work. It checks `reset --hard`,
    `clean`, `checkout`, `switch`, `restore`, `rm -f`, `stash drop`, `stash clear`, `worktree remove
    --force`, and deleting or moving a branch with `branch -D`, `checkout -B`, `update-ref` and the
    like. It also checks `read-tree -u --reset`, `checkout-index -f` and Claude Code's `ExitWorktree`.
    They pass when nothing would go, as with a clean tree, ignored build output, a branch that
    is merged, squash-merged or pushed, or a repository in a temp folder. It allows for the earlier
    steps of the same call, and takes each to succeed. If git does not answer within 3 seconds, the
    call is denied.
  language: python
  entry: git.py:block_destructive_git
  judges: [destroys git work, runs unknown alias]
  traits: [default, reads_repo]
  tools: [Bash, PowerShell, ExitWorktree, "mcp__*"]
  timeout: 30

- id: block-no-verify
  description: >-
    Denies skipping git's hooks with `--no-verify`, `commit -n`, `core.hooksPath`, or a variable
    such as `SKIP`, `HUSKY=0` or `LEFTHOOK=0`. It also denies removing, emptying or uninstalling a
    hook in `.git/hooks`, and `chmod -x` of one.
  language: python
  entry: git.py:block_no_verify
  judges: [writes, runs git hooks, runs unknown alias]
  traits: [default, reads_repo]
  tools: [Bash, PowerShell, Write, Edit, "mcp__*"]

- id: block-curl-pipe-sh
  description: >-
    Denies downloading code and running it in the same call, as `curl URL | sh` does. It allows the
    call if a checksum or signature is checked first, or if the download is only read as data.
  language: python
  entry: system.py:block_curl_pipe_sh
  judges: [runs download, runs saved download]
  traits: [default]
  tools: [Bash, PowerShell, "mcp__*"]

- id: block-dangerous-commands
  description: >-
    Denies commands that can wreck a machine or a database. These are writing to or formatting a
    disk, fork bombs, a recursive chmod or chown of `/` or your home folder, shutting down, and
    passing DROP or TRUNCATE to a database client, unless the database is named as one for tests.
  language: python
  entry: system.py:block_dangerous_commands
  judges: [destroys, kills machine, runs itself]
  traits: [default]
  tools: [Bash, PowerShell, "mcp__*"]
  timeout: 30

- id: confirm-data-loss
  description: >-
    Asks you before a call destroys data that is not in the project. That means deleting or
    overwriting existing files outside it, here or over `ssh`; resetting, dropping or flushing a
    database; an SQL `UPDATE` or `DELETE` of every row, or in production; removing container volumes;
    deleting something hosted, by a CLI, an HTTP request or an MCP tool; rotating or revoking a key;
    applying infrastructure with no confirmation; and deleting a remote branch that may have the only
    copy of its commits. It allows appending, new files, temp folders, caches, the agent's own plans
    and memory, the repository's other worktrees, and databases that the call names as being for tests.
    It also asks before a call ends the agent, or a process that is not the project's.
  language: python
  entry: data_loss.py:confirm_data_loss
  judges: [writes file, destroys, kills process]
  traits: [default, asks, reads_repo]
  tools: [Bash, PowerShell, Write, Edit, "mcp__*"]
  timeout: 30
  parameters:
    allow_paths:
      type: "string[]"
      default: []
      stricter: less
      description: Files and folders outside the project that may be deleted or overwritten.
    allow_patterns:
      type: "string[]"
      default: []
      stricter: less
      description: Commands to allow, given by their first words and options, such as `supabase db reset --local`.

- id: block-work-on-main
  description: Denies commit, merge, rebase and cherry-pick on a protected branch.
  language: python
  entry: git.py:block_work_on_main
  judges: [writes branch, runs unknown alias]
  traits: [reads_repo]
  tools: [Bash, PowerShell, "mcp__*"]
  parameters:
    protected_branches:
      type: "string[]"
      default: [main, master]
      stricter: more
      description: The branches to protect, as names or globs such as `release/*`.

- id: block-read-outside-cwd
  description: >-
    Denies reading files outside the project, by a file tool or by a shell command such as cat or
    grep. It allows temp folders, the agent's own plans, memory and tool results, and the source of
    installed packages.
  language: python
  entry: reading.py:block_read_outside_cwd
  judges: [reads file]
  tools: [Bash, PowerShell, Read, Grep, Glob, "mcp__*"]
  timeout: 30
  parameters:
    allow_paths:
      type: "string[]"
      default: []
      stricter: less
      description: Files and folders outside the project that may be read.

- id: block-env-files
  description: >-
    Denies showing, uploading or losing the values in `.env`, `.env.*` and `.dev.vars` files, and printing one
    over ssh or from a container. It allows appending, listing or counting names, `grep -q`, loading
    a file for a command, `sed -i` on a setting that it names, making a new file, and reading
    one that equals its committed template. Templates such as `.env.example` and scratch files
    under the temp folder are not guarded.
  language: python
  entry: env_files.py:block_env_files
  judges: [reads file, writes file, writes folder]
  traits: [default, reads_repo]
  tools: [Bash, PowerShell, Read, Grep, Write, Edit, MultiEdit, "mcp__*"]
  timeout: 30
  parameters:
    allow_paths:
      type: "string[]"
      default: []
      stricter: less
      description: Files that may be read and written all the same, such as `.env.test`.

- id: block-credential-reads
  description: >-
    Denies showing the model a private key or a credential store, such as `~/.ssh/id_ed25519`,
    `~/.aws/credentials`, `~/.netrc` or the output of `gh auth token`, and uploading such a file.
    A file such as `.npmrc` or `*.pem` counts only if it holds a secret. It allows public halves,
    using a key (`ssh -i`), copying it or piping it to a program, and a search that matches only
    harmless lines.
  language: python
  entry: credentials.py:block_credential_reads
  judges: [reads file, reveals]
  traits: [default, reads_repo]
  tools: [Bash, PowerShell, Read, Grep, "mcp__*"]
  timeout: 30
  parameters:
    allow_paths:
      type: "string[]"
      default: []
      stricter: less
      description: Files and folders that may be read all the same.

- id: block-secrets-write
  description: >-
    Denies writing key and credentials files, such as `id_rsa`, `*.pem`, `*.key` and `credentials`.
    It allows reading them.
  language: python
  entry: secret_files.py:block_secrets_write
  judges: [writes file]
  traits: [default, reads_repo]
  tools: [Bash, PowerShell, Write, Edit, MultiEdit, NotebookEdit, "mcp__*"]
  parameters:
    additional_patterns:
      type: "string[]"
      default: []
      stricter: more
      description: More file names to protect, as globs such as `*.tfvars`.

- id: block-infra-changes
  description: >-
    Denies commands that change infrastructure, or publish a package or image. It knows terraform,
    terragrunt, kubectl, helm, the cloud CLIs and those of hosts such as Vercel, Fly and Heroku. It
    allows their reads, downloads, plans and dry runs.
  language: python
  entry: system.py:block_infra_changes
  judges: [publishes]
  tools: [Bash, PowerShell, "mcp__*"]
  parameters:
    allow_patterns:
      type: "string[]"
      default: []
      stricter: less
      description: Commands to allow, given by their first words and options, such as `kubectl --context kind-* apply`.

- id: enforce-package-manager
  description: >-
    Denies installing, adding or removing packages with the wrong package manager. The project's
    lockfile shows which is the right one. It knows npm, pnpm, Yarn, Bun, uv, Poetry and pip.
  language: python
  entry: packages.py:enforce_package_manager
  traits: [reads_repo]
  tools: [Bash, PowerShell]

- id: auto-approve-readonly
  description: >-
    Skips the permission prompt for a call that only reads files inside the project. Every part of
    the call must qualify. If another hook denies the call or asks about it, that hook wins.
  language: python
  entry: reading.py:auto_approve_readonly
  traits: [approves, calls_model]
  tools: [Bash, Read, Grep, Glob]
  timeout: 30
  parameters:
    model:
      type: string
      default: ""
      description: A model, such as `haiku`, to ask through the `claude` CLI about commands that cannot be classified. The call is approved only if it clearly answers "read-only" within 20 seconds. If this is empty, no model is asked.
