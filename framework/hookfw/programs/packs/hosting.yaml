# Code hosts, clouds and hosting services. To change what is live there is to publish.

- name: gh
  holds_data: true
  spares: pr|run|workflow|search|cache|api|auth|browse|ext
  options: {valued: -R -t -b -F -X -f -H -q --repo --title --body --body-file --method --jq}
  commands:
    - {match: [repo|release|project|gist delete, release delete-asset], effect: destroys, what: hosted data}
    - {match: repo edit --visibility, effect: destroys, what: a repository's privacy or its stars}
    - {match: api, effect: destroys, handler: requests.of_api_client}
    - {match: "pr merge !--disable-auto", effect: publishes, what: merge}
    - {match: repo sync --force, effect: destroys, what: a branch's own commits}
    - {match: [release create|delete|upload, repo delete], effect: publishes}
    - {match: [auth token, auth status --show-token|-t], effect: reveals}
    - {match: gist create|new, effect: reads, how: sends, default: "-"}
    - {match: release create|upload, effect: reads, how: sends, after_operands: 1}
    - {match: issue|pr|release, effect: reads, how: sends, option: -F --body-file --notes-file}
  examples:
    - {bash: gh repo delete acme/shop, effects: [destroys, publishes]}
    - {bash: gh api -X DELETE repos/acme/shop, effects: [destroys]}
    - {bash: gh pr merge 7 --squash, effects: [publishes]}
    - {bash: gh variable delete REGION, effects: [destroys]}
    - {bash: gh auth token, effects: [reveals]}
    - {bash: gh pr create -t 'repo delete', effects: []}

- name: [glab, tea]
  holds_data: true
  spares: api|auth|login|logins|ci|stack
  commands:
    - {match: repo|repos|project|release|releases delete, effect: destroys, what: hosted data}
    - {match: api, effect: destroys, handler: requests.of_api_client}
    - {match: [mr merge|accept, pr|pull|pulls merge|m], effect: publishes, what: merge}
    - {match: [auth status --show-token, config get token], effect: reveals}
  examples: [{bash: glab repo delete shop, effects: [destroys]}, {bash: glab auth status, effects: []}]

- name: gt
  commands: [{match: [merge, submit --merge-when-ready|-m], effect: publishes, what: merge}]
  examples: [{bash: gt merge, effects: [publishes]}, {bash: gt branch delete old, effects: []}]

- name: [hf, huggingface-cli]
  holds_data: true
  spares: cache|delete-cache|auth
  commands: [{match: repo|repos delete, effect: destroys, what: hosted data}]
  examples: [{bash: hf repo delete acme/model, effects: [destroys]}, {bash: hf download acme/model, effects: []}]

# Clouds

- name: [aws, aws-cli, awscli]
  holds_data: true
  spares: [s3 sync, "?* delete-tags|delete-change-set|delete-message|delete-message-batch|credential-helper"]
  rehearsals: --help|help|--dry-run|--dryrun|--generate-cli-skeleton
  options:
    valued: >-
      --profile --region --output --endpoint-url --query --color --ca-bundle --exclude --include
      --acl --cache-control --content-type --storage-class --sse --sse-kms-key-id --metadata
    flags: --recursive --delete --quiet --only-show-errors --no-progress --size-only
  commands:
    - match:
        - s3 rb
        - autoscaling|elasticbeanstalk|servicecatalog|workspaces terminate-*
        - s3api put-bucket-lifecycle* --lifecycle-configuration=*Expiration*
        - s3 rm --recursive
        - s3 sync ?* s3://* --delete
        - s3api delete-bucket|delete-objects
        - rds|docdb|neptune delete-db-instance|delete-db-cluster|delete-db*-snapshot
        - "?* delete-table|delete-repository|delete-stack|delete-volume|delete-snapshot|delete-app"
        - "?* delete-file-system|delete-cache-cluster|delete-replication-group|delete-user-pool"
        - "?* delete-backup-vault"
        - redshift delete-cluster
        - ec2 terminate-instances|deregister-image|release-address
        - kms schedule-key-deletion
        - organizations close-account
        - route53 change-resource-record-sets --change-batch=*DELETE*
      effect: destroys
      what: hosted data
    - {match: "s3 cp|mv !--dryrun", effect: writes, how: replaces, handler: files.transfer}
    - {match: "s3 sync !--delete|--dryrun", effect: writes, handler: files.transfer}
    - {match: "s3 sync --delete !--dryrun", effect: writes, how: mirrors, handler: files.transfer}
    - {match: s3api put-object, effect: reads, how: sends, option: --body}
    - {match: ssm send-command, effect: runs, place: remote, handler: clouds.sent_commands}
    - {match: ecs execute-command, effect: runs, place: container, option: --command}
    - {match: [kms disable-key, iam update-access-key --status=Inactive], effect: destroys, what: key}
    - match: [rds-data|redshift-data execute-statement, athena start-query-execution]
      effect: destroys
      handler: databases.sql
    - {match: codecommit merge-pull-request-*, effect: publishes, what: merge}
    - {effect: publishes, after_operands: 1, count: 1, handler: clouds.changes}
    - match:
        - configure export-credentials
        - configure get *aws_secret_access_key|*aws_session_token
        - ecr get-login-password
      effect: reveals
  examples:
    - {bash: "aws s3 sync --delete site s3://shop", effects: [reads, destroys, publishes]}
    - {bash: aws lambda update-function-code, effects: [publishes]}
    - {bash: "aws s3 sync s3://shop site --delete", effects: [writes]}
    - {bash: "aws s3 ls s3://shop", effects: []}

- name: gcloud
  holds_data: true
  spares: auth|components
  options: {valued: --project --account --configuration --region --zone --format --filter --verbosity}
  commands:
    - {match: "* compute ssh", effect: runs, place: remote, option: --command}
    - {match: "* compute ssh", effect: runs, place: remote, handler: shells.after_ssh_options}
    - match:
        - "* projects|instances|databases|buckets|disks|clusters|repositories|snapshots|backups delete"
        - "* storage rm -r|-R|--recursive"
        - sql backups restore
        - storage rm *[*]*
        - storage rsync --delete-unmatched-destination-objects
      effect: destroys
      what: hosted data
    - {effect: publishes, after_operands: 1, handler: clouds.changes}
    - {match: storage, options: {flags: -r -R --recursive}}
    - {match: "storage cp|mv !-n|--no-clobber", effect: writes, how: replaces, handler: files.transfer}
    - {match: "storage rsync !--dry-run", effect: writes, handler: files.transfer}
    - {match: [sql connect, spanner databases execute-sql], effect: destroys, handler: databases.sql}
    - {match: auth * print-access-token|print-identity-token, effect: reveals}
  examples:
    - {bash: gcloud sql instances delete shop, effects: [destroys, publishes]}
    - {bash: gcloud compute ssh vm --command 'dropdb shop', effects: [runs, destroys]}
    - {bash: gcloud run services list, effects: []}

- name: gsutil
  options: {valued: -h -o -u -x -a -z -j -s, unlisted: flags}
  commands:
    - {match: ["rb|rm !-n", "rsync -d !-n"], effect: destroys, what: hosted data}
    - {match: rm|mv|mb|rb, effect: publishes}
    - {match: cp|rsync, effect: publishes, handler: clouds.upload}
    - {match: "cp|mv !-n", effect: writes, how: replaces, handler: files.transfer}
    - {match: "rsync !-d|-n", effect: writes, handler: files.transfer}
  examples:
    - {bash: "gsutil -m rm -r gs://shop", effects: [destroys, publishes]}
    - {bash: "gsutil cp gs://shop/a gs://shop/b .", effects: [writes]}
    - {bash: "gsutil ls gs://shop", effects: []}

- name: az
  holds_data: true
  spares: account|bicep|cache|rest
  options: {valued: -g -n -o --resource-group --name --output --subscription --query}
  commands:
    - match:
        - group|acr|vm|disk|cosmosdb|webapp|repos delete
        - storage account|container|share delete
        - storage blob delete-batch
        - devops project delete
        - sql|postgres|mysql|cosmosdb|acr * db|database|server|flexible-server|repository delete
      effect: destroys
      what: hosted data
    - {effect: publishes, after_operands: 1, handler: clouds.changes}
    - {match: vm|vmss run-command invoke, effect: runs, place: remote, option: --scripts}
    - {match: rest, effect: destroys, handler: requests.of_client}
    - {match: storage blob upload|upload-batch, effect: reads, how: sends, option: -f -s --file --source}
    - {match: deployment ?* create --mode=Complete, effect: destroys, what: infrastructure}
    - {match: [repos pr update --status=completed, repos pr ?* --auto-complete], effect: publishes, what: merge}
    - {match: account get-access-token, effect: reveals}
  examples: [{bash: az group delete -n shop, effects: [destroys, publishes]}, {bash: az group list, effects: []}]

- name: azd
  commands:
    - {match: down, effect: destroys, what: hosted data}
    - {match: "up|provision --no-prompt !--preview", effect: destroys, what: infrastructure}
  examples: [{bash: azd down --purge, effects: [destroys]}, {bash: azd show, effects: []}]

- name: doctl
  holds_data: true
  spares: [auth, "* kubeconfig"]
  commands:
    - match:
        - databases|database|db|apps|projects|registry delete|rm
        - databases db delete
        - compute droplet|volume delete|rm
      effect: destroys
      what: hosted data
    - {effect: publishes, after_operands: 1, handler: clouds.changes}
  examples: [{bash: doctl apps delete shop, effects: [destroys, publishes]}, {bash: doctl apps list, effects: []}]

- name: eksctl
  holds_data: true
  commands: [{effect: publishes, handler: clouds.changes}]
  examples: [{bash: eksctl create cluster, effects: [publishes]}, {bash: eksctl get cluster, effects: []}]

- name: [copilot, pod]  # AWS's Copilot, and CocoaPods
  commands: [{match: app|env|svc|job|pipeline|trunk delete, effect: destroys, what: hosted data}]
  examples: [{bash: copilot svc delete, effects: [destroys]}, {bash: copilot -p delete, effects: []}]

- name:
    - hcloud linode-cli vultr-cli scw civo exo oci ibmcloud aliyun openstack cf koyeb
    - appwrite tsuru meroxa hop northflank okteto dokku
  holds_data: true
  commands: [{match: server|linodes rebuild, effect: destroys, what: hosted data}]
  examples: [{bash: hcloud server delete db, effects: [destroys]}, {bash: hcloud server list, effects: []}]

- name: [s3cmd, mc, mcli, s5cmd, azcopy]
  holds_data: true
  spares: jobs
  commands:
    - {match: [rb, mirror --remove, sync --delete-removed|--delete-destination], effect: destroys, what: hosted data}
  examples: [{bash: mc rm store/shop/a, effects: [destroys]}, {bash: mc alias rm store, effects: []}]

- name: rclone
  options: {flags: -P -v -q --progress --verbose}
  commands:
    - match: ["purge|delete|deletefile|cleanup|dedupe|bisync !-n", "sync ?* * *:*|/*|..*|$* !-n"]
      effect: destroys
      what: hosted data
    - {match: "copy|move|sync !-n|--dry-run", effect: writes, handler: files.transfer}
    - {match: "copyto|moveto !-n|--dry-run", effect: writes, how: replaces, handler: files.transfer}
  examples:
    - {bash: "rclone sync site store:shop", effects: [reads, destroys]}
    - {bash: "rclone sync store:shop site", effects: [writes]}
    - {bash: "rclone purge -n store:shop", effects: []}

- name: [hdfs, hadoop]
  options: {long: true}
  commands: [{match: [dfs|fs -rm|-rmr|-expunge, namenode -format], effect: destroys, what: hosted data}]
  examples: [{bash: hdfs dfs -rm -r /data, effects: [destroys]}, {bash: hdfs dfs -ls /data, effects: []}]

- name: b2
  holds_data: true
  examples: [{bash: b2 bucket delete shop, effects: [destroys]}, {bash: b2 bucket list, effects: []}]

# Infrastructure as code

- name: [terraform, tofu, terragrunt]
  options:
    long: true
    valued: >-
      -var -var-file -target -out -state --working-dir --config --tf-path --parallelism --log-level
      --filter --queue-include-dir --queue-exclude-dir --terragrunt-working-dir --terragrunt-config
      --terragrunt-parallelism
  commands:
    - {match: fmt, effect: reads, default: .}
    - {match: "fmt !-check", effect: writes, default: .}
    - {match: [destroy, run|run-all destroy, apply -destroy|--destroy], effect: destroys, what: hosted data}
    - {match: [state rm|push, workspace delete -force], effect: destroys, what: the record of live infrastructure}
    - {match: [apply|apply-all, run|run-all|stack * apply], effect: destroys, handler: clouds.unconfirmed_apply}
    - match:
        - apply|destroy|import|taint|untaint|refresh|force-unlock|apply-all|destroy-all
        - state rm|mv|push|replace-provider
        - workspace delete
        - run|run-all|stack * apply|destroy|import|taint|untaint|refresh|force-unlock
        - run|run-all|stack * state|workspace rm|mv|push|replace-provider|delete
      effect: publishes
  examples:
    - {bash: terraform -chdir=prod apply -destroy, effects: [destroys, publishes]}
    - {bash: terragrunt run --all -- apply, effects: [publishes]}
    - {bash: terraform plan -destroy, effects: []}

- name: atmos
  holds_data: true
  commands:
    - {match: [terraform|tf deploy, terraform|tf apply * -auto-approve|--auto-approve], effect: destroys, what: infrastructure}
  options: {long: true}
  examples: [{bash: atmos terraform deploy vpc, effects: [destroys]}, {bash: atmos terraform plan vpc, effects: []}]

- name: pulumi
  options: {valued: -C -s --cwd --stack}
  commands:
    - {match: destroy|down, effect: destroys, what: hosted data}
    - {match: [stack rm, state delete], effect: destroys, what: the record of live infrastructure}
    - {match: up|update -y|--yes|-f|--skip-preview, effect: destroys, what: infrastructure}
    - {match: [up|update|destroy|down|import|refresh, stack rm, state delete], effect: publishes}
  examples: [{bash: pulumi -s prod up, effects: [publishes]}, {bash: pulumi destroy --preview-only, effects: []}]

- name: [cdk, cdktf, aws-cdk, cdktf-cli]
  commands:
    - {match: destroy, effect: destroys, what: hosted data}
    - {match: [deploy --require-approval=never, deploy|apply --auto-approve], effect: destroys, what: infrastructure}
    - {match: deploy|destroy|bootstrap, effect: publishes}
  examples: [{bash: cdk destroy, effects: [destroys, publishes]}, {bash: cdk diff, effects: []}]

- name: [serverless, sls, sam]
  commands:
    - {match: remove|delete, effect: destroys, what: hosted data}
    - {match: deploy --no-confirm-changeset, effect: destroys, what: infrastructure}
    - {match: deploy|delete|remove|sync, effect: publishes}
  examples: [{bash: sls remove, effects: [destroys, publishes]}, {bash: sam build, effects: []}]

- name: sst
  commands:
    - {match: remove|delete, effect: destroys, what: hosted data}
    - {match: [deploy|remove, secret set], effect: publishes}
  examples: [{bash: sst deploy, effects: [publishes]}, {bash: sst dev, effects: []}]

- name: amplify
  commands:
    - {match: [remove|delete, env remove, api rebuild], effect: destroys, what: hosted data}
    - {match: push -y|--yes, effect: destroys, what: infrastructure}
    - {match: [push|publish|delete, env remove], effect: publishes}
  examples: [{bash: amplify push, effects: [publishes]}, {bash: amplify pull, effects: []}]

# Hosting services

- name: heroku
  holds_data: true
  spares: "git:*|buildpacks:*"
  options: {valued: -a -c -r --app --config --remote}
  commands:
    - match: "run|run:detached"
      effect: runs
      place: container
      options: {valued: -e -s --env --size --type, unlisted: flags}
    - {match: "pg:reset|pg:backups:restore|pg:copy", effect: destroys, what: app database}
    - {match: "pg:psql|psql", effect: destroys, handler: databases.sql}
    - {match: "destroy|apps:destroy|apps:delete|addons:destroy|repo:reset", effect: destroys, what: hosted data}
    - {match: ["clients:rotate|authorizations:revoke", "config:unset * *KEY*|*SECRET*|*TOKEN*|*PASS*|*_URL"], effect: destroys, what: key}
    - match:
        - create|destroy|restart|rollback|scale|container:push|maintenance:on
        - "*:create|*:destroy|*:set|*:unset|*:add|*:remove|*:delete|*:scale|*:restart|*:stop"
        - "*:rollback|*:release|*:promote|*:reset|*:restore"
      effect: publishes
    - {match: "auth:token", effect: reveals}
  examples:
    - {bash: "heroku run -a shop rails db:drop", effects: [runs, destroys]}
    - {bash: "heroku config:set A=1", effects: [publishes]}
    - {bash: heroku logs -a shop, effects: []}

- name: [fly, flyctl]
  holds_data: true
  spares: wireguard|wg|auth
  options: {valued: -a -c -r --app --config --remote}
  commands:
    - {match: [ssh console, console], effect: runs, place: remote, option: -C -c --command}
    - {match: ssh console, effect: runs, place: remote, handler: shells.after_ssh_options}
    - {match: machine|machines exec, effect: runs, place: remote, after_operands: 1, options: {unlisted: flags}}
    - {match: postgres|pg|mpg connect, effect: destroys, handler: databases.sql}
    - {match: volumes|volume|vol destroy|delete|rm, effect: destroys, what: volume}
    - {match: [destroy, apps|app|postgres|pg|mpg|redis|storage destroy|delete|rm, secrets unset], effect: destroys, what: hosted data}
    - match:
        - deploy|destroy|launch
        - scale count|vm|memory
        - >-
          apps|app|machine|machines|volumes|volume|secrets|postgres|certs
          create|destroy|delete|remove|restart|stop|set|unset|import
      effect: publishes
  examples:
    - {bash: fly ssh console -a shop -C 'cat .env', effects: [runs, reads, reveals]}
    - {bash: fly apps destroy shop, effects: [destroys, publishes]}
    - {bash: fly secrets list, effects: []}

- name: [vercel, vc]
  holds_data: true
  spares: rm|remove|env|cache
  options: {valued: -t -S -A -e -b -m --token --scope --cwd --local-config --target --env --build-env}
  commands:
    - match: [project|projects rm|remove, "rm|remove !--safe|-s|*.vercel.app*|dpl_*"]
      effect: destroys
      what: hosted data
    - {match: env rm|remove * production|*KEY*|*SECRET*|*TOKEN*|*PASS*|*_URL, effect: destroys, what: hosted data}
    - match:
        - deploy|redeploy|promote|rollback|remove|rm
        - alias set
        - env|domains|dns|project|alias|certs add|rm|remove|update
        # With no subcommand, it deploys a folder.
        - "!?*|-v|--version"
        - .*|/*
      effect: publishes
  examples:
    - {bash: vercel --prod, effects: [publishes]}
    - {bash: vercel rm shop, effects: [destroys, publishes]}
    - {bash: vercel env pull, effects: []}

- name: [netlify, ntl, netlify-cli]
  holds_data: true
  spares: "env:*"
  commands:
    - {match: ["sites:delete", "env:unset|env:delete|env:remove *KEY*|*SECRET*|*TOKEN*|*PASS*|*_URL"], effect: destroys, what: hosted data}
    - {match: "deploy|*:delete|sites:create|env:set|env:unset|env:import|env:clone", effect: publishes}
  examples: [{bash: netlify deploy --prod, effects: [publishes]}, {bash: netlify dev, effects: []}]

- name: wrangler
  holds_data: true
  options: {valued: -c -e --config --env --cwd}
  commands:
    - {match: d1 delete, effect: destroys, what: database}
    - {match: d1 execute, effect: destroys, handler: databases.sql}
    - match: [delete, r2 bucket delete, pages project delete, kv namespace delete, "kv:namespace delete"]
      effect: destroys
      what: hosted data
    - match:
        - publish|rollback
        - "* deploy|delete|put"
        - secret bulk
        - d1|queues create
        - d1 execute --remote
        - d1 migrations apply --remote
      effect: publishes
  examples:
    - {bash: wrangler r2 bucket delete shop, effects: [destroys, publishes]}
    - {bash: wrangler kv key put a b --local, effects: []}

- name: [firebase, firebase-tools]
  holds_data: true
  spares: "target:*|emulators:*"
  options: {valued: -P --project --token}
  commands:
    - match: ["firestore:delete -r|--recursive|--all-collections", "database:remove", "database:set /"]
      effect: destroys
      what: app database
    - {match: "projects:delete|hosting:sites:delete|firestore:databases:delete", effect: destroys, what: hosted data}
    - {match: "deploy|database:update|*:delete|*:deploy|*:disable|*:set|*:unset|*:remove|*:destroy", effect: publishes}
  examples: [{bash: firebase deploy, effects: [publishes]}, {bash: "firebase emulators:start", effects: []}]

- name: supabase
  holds_data: true
  options: {valued: --workdir --project-ref}
  commands:
    - {match: [db reset, migration down], effect: destroys, what: app database}
    - {match: db query, effect: destroys, handler: databases.sql}
    - {match: stop --no-backup, effect: destroys, what: volume}
    - {match: [projects delete, storage rm, secrets unset], effect: destroys, what: hosted data}
    - match:
        - db|config push
        - db reset --linked
        - functions|secrets|projects|branches deploy|set|unset|create|delete
      effect: publishes
  examples:
    - {bash: supabase db reset --linked, effects: [destroys, publishes]}
    - {bash: supabase db reset --local, effects: [destroys]}
    - {bash: supabase stop, effects: []}

- name: railway
  holds_data: true
  commands:
    - {match: run, effect: runs, options: {valued: -s -e --service --environment}}
    - {match: ssh, effect: runs, place: remote, as: script, options: {valued: -s -e -p --service --environment --project}}
    - {match: connect, effect: destroys, handler: databases.sql}
    - {match: volumes|volume|vol destroy|delete|rm, effect: destroys, what: volume}
    - {match: [delete, project|environment delete], effect: destroys, what: hosted data}
    - match:
        - up|down|deploy|redeploy|delete|add
        - variables --set
        - variables|variable|volume|environment|service set|delete
      effect: publishes
  examples:
    - {bash: railway run -e production prisma migrate reset, effects: [runs, destroys]}
    - {bash: railway logs, effects: []}

- name: render
  holds_data: true
  commands:
    - {match: services|postgres delete, effect: destroys, what: hosted data}
    - {match: [restart, deploys create, services delete], effect: publishes}
  examples: [{bash: render deploys create shop, effects: [publishes]}, {bash: render services, effects: []}]

- name: eb
  holds_data: true
  commands: [{match: create|deploy|terminate|setenv|scale, effect: publishes}]
  examples: [{bash: eb deploy, effects: [publishes]}, {bash: eb status, effects: []}]

- name: kamal
  holds_data: true
  spares: prune|build|lock
  commands:
    - {match: app|server exec, effect: runs, place: remote, as: scripts}
    - {match: setup|deploy|redeploy|rollback|remove, effect: publishes}
  examples: [{bash: kamal deploy, effects: [publishes]}, {bash: kamal details, effects: []}]

- name: [eas, eas-cli]
  holds_data: true
  commands:
    - {match: "update:delete", effect: destroys, what: hosted data}
    - {match: submit|update|deploy, effect: publishes}
  examples: [{bash: eas submit, effects: [publishes]}, {bash: eas whoami, effects: []}]
