- id: no-prod-db
  description: Keep the agent's database clients away from production.
  language: python
  entry: policies/databases.py:no_prod_db
  tools: [Bash]
  on_error: deny
  parameters:
    hosts:
      type: "string[]"
      default: [db.example.com, "*.prod.example.com"]
      description: The production hosts, as names or globs.
    instead:
      type: string
      default: Use a local or staging database.
      description: What the agent is told to do.
  examples:
    - {bash: psql -h db.example.com, expect: deny}
    - {bash: "cd api && pg_dump postgres://app@orders.prod.example.com:5432/shop", expect: deny}
    - {bash: "PGHOST=db.example.com psql -c 'select 1'", expect: deny}
    - {bash: "sh -c 'mysql -hdb.example.com'", expect: deny}
    - {bash: redis-cli -h cache.internal, params: {hosts: [cache.internal]}, expect: deny}
    - {bash: psql -h localhost, expect: allow}
    - {bash: psql -h staging-db.example.com, expect: allow}
    - {bash: grep -r db.example.com config/, expect: allow}

- id: no-terraform-destroy
  description: Leave destroying stacks to the pipeline.
  language: rule
  when:
    command: [terraform destroy, terraform apply -destroy, tofu destroy, tofu apply -destroy]
  then: deny
  message: Open a pull request; the pipeline destroys stacks.
  examples:
    - {bash: terraform destroy -auto-approve, expect: deny}
    - {bash: terraform -chdir=infra apply -destroy, expect: deny}
    - {bash: terraform plan -destroy, expect: allow}
    - {bash: "git commit -m 'Explain terraform destroy'", expect: allow}

- id: protect-release-branches
  description: No pushes to main or to a release branch.
  language: builtin
  entry: block-push-master
  params:
    protected_branches: [main, master, "release/*"]
  examples:
    - {bash: git push origin release/2.4, expect: deny}
    - {bash: git push, branch: main, expect: deny}
    - {bash: git push -u origin HEAD, branch: fix/login, expect: allow}

- id: session-briefing
  description: Tell the agent the branch and what is uncommitted, so that it leaves that work alone.
  language: script
  entry: scripts/session-briefing.sh
  events: [SessionStart]
  examples:
    - {files: {notes.md: Half done.}, expect: instruct}
    - {event: SessionStart, expect: allow}

- id: no-debug-leftovers
  description: Send the agent back, once, if its uncommitted changes add a debugger statement.
  language: python
  entry: policies/leftovers.py:no_debug_leftovers
  events: [Stop]
  parameters:
    patterns:
      type: "pattern[]"
      default:
        - {regex: '^\s*(breakpoint\(\)|(import i?pdb; *)?i?pdb\.set_trace\(\))', label: a breakpoint}
        - {regex: '^\s*debugger;?\s*$', label: a debugger statement}
        - {regex: '^\s*(describe|it|test)\.only\(', label: a focused test}
      description: What must not be left on an added line.
  examples:
    - {files: {app.py: "def total():\n    breakpoint()\n"}, expect: deny}
    - {files: {cart.test.js: "it.only('adds', () => {})\n"}, expect: deny}
    - {files: {app.py: "def total():\n    return 0\n"}, expect: allow}
    - {files: {README.md: "Call breakpoint() to debug.\n"}, expect: allow}
