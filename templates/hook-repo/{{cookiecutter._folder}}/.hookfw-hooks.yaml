# The hooks that this repo offers. `hookfw test` runs their examples.
- id: no-prod-db
  description: Keep the agent away from production databases.
  language: python
  entry: policies/databases.py:no_prod_db
  tools: [Bash]
  parameters:
    hosts:
      type: "string[]"
      default: [db.example.com]
      description: The production hosts, as names or globs.
  examples:
    - {bash: psql -h db.example.com, expect: deny}
    - {bash: "cd api && psql postgres://app@db.example.com/shop", expect: deny}
    - {bash: "PGHOST=db.example.com psql", expect: deny}
    - {bash: "export PGHOST=DB.example.com; pg_dump shop", expect: deny}
    - {bash: mysql -hdb.example.com, expect: deny}
    - {bash: sh dump.sh, files: {dump.sh: pg_dump -h db.example.com}, expect: deny}
    - {bash: psql -h staging-db.example.com, expect: allow}
    - {bash: psql -h localhost, expect: allow}
    - {bash: grep db.example.com README.md, expect: allow}
    - {bash: mysql --host=db.internal, params: {hosts: [db.internal]}, expect: deny}

- id: no-terraform-destroy
  description: Leave destroying stacks to the pipeline.
  language: rule
  when: {command: terraform destroy}
  then: deny
  message: Open a pull request; the pipeline destroys stacks.
  examples:
    - {bash: terraform destroy -auto-approve, expect: deny}
    - {bash: terraform plan, expect: allow}
