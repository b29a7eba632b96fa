# Services that hold data. With `holds_data`, a destroying verb such as `delete`, `rm` or `revoke`
# counts in any subcommand, so the rows have only what such a verb does not say.

# Backups, disks and schedules

- name: [restic, rustic, resticprofile, autorestic]
  holds_data: true
  options: {valued: -r -p -o --repo --password-file --tag --host --path}
  rehearsals: &dry-with-n -n|--dry-run|-h|--help
  commands: [{match: [forget|prune, rewrite --forget], effect: destroys, what: backups}]
  spares: backup|cache|unlock
  examples:
    - {bash: restic -r /srv/repo forget latest, effects: [destroys]}
    - {bash: restic key remove 1a2b, effects: [destroys]}
    - {bash: restic forget -n --keep-last 3, effects: []}

- name: [borg, borgmatic]
  holds_data: true
  rehearsals: *dry-with-n
  commands: [{match: delete|prune|compact|recreate|rdelete|repo-delete, effect: destroys, what: backups}]
  examples: [{bash: borg prune -d 7 repo, effects: [destroys]}, {bash: borg list repo, effects: []}]

- name: [kopia, duplicity, duplicacy, rdiff-backup, pgbackrest, barman, wal-g]
  holds_data: true
  commands:
    - match:
        - remove-older-than|remove-all-but-n-full|remove-all-inc-of-but-n-full --force
        - --remove-older-than
        - expire
        - snapshot expire --delete
      effect: destroys
      what: backups
  spares: cache|policy
  examples:
    - {bash: pgbackrest --stanza=main expire, effects: [destroys]}
    - {bash: kopia snapshot delete k1 --delete, effects: [destroys]}
    - {bash: kopia snapshot list, effects: []}

- name: tarsnap
  commands: [{match: -d|--nuke, effect: destroys, what: backups}]
  examples: [{bash: tarsnap -d -f monday, effects: [destroys]}, {bash: tarsnap --list-archives, effects: []}]

- name: tmutil
  commands: [{match: delete*|thinlocalsnapshots, effect: destroys, what: backups}]
  examples: [{bash: tmutil thinlocalsnapshots /, effects: [destroys]}, {bash: tmutil listbackups, effects: []}]

- name: [zfs, zpool]
  rehearsals: -n|--help
  commands: [{match: destroy|rollback|labelclear, effect: destroys, what: data}]
  examples: [{bash: zfs rollback tank@monday, effects: [destroys]}, {bash: zfs destroy -nv tank/a, effects: []}]

- name: [lvresize, lvconvert, btrfs, dmsetup]
  holds_data: true
  options: {valued: -L -l --size --extents}
  commands:
    - match: [-L=-*|-l=-*|--size=-*|--extents=-*|--merge, check --repair, remove_all]
      effect: destroys
      what: data
  examples: [{bash: lvresize -L -1G vg/home, effects: [destroys]}, {bash: lvresize -L +1G vg/home, effects: []}]

- name: [userdel, deluser]
  commands: [{match: -r|--remove|--remove-home|--remove-all-files, effect: destroys, what: a user's files}]
  examples: [{bash: userdel -r ann, effects: [destroys]}, {bash: deluser ann docker, effects: []}]

- name: [lvremove, lvreduce, vgremove, pvremove, kafka-delete-records, kafka-delete-records.sh, dropuser]
  commands: [{match: "?*", effect: destroys, what: data}]
  examples: [{bash: lvremove vg/home, effects: [destroys]}, {bash: lvremove --help, effects: []}]

- name: crontab
  options: {valued: -u}
  commands:
    - {match: -r, effect: destroys, what: every scheduled job}
    - {match: "!-r|-l|-e|-T", effect: destroys, handler: system.replaced_jobs}
  examples:
    - {bash: crontab -r, effects: [destroys]}
    - {bash: echo '@daily backup' | crontab -, effects: [destroys]}
    - {bash: (crontab -l; echo '@daily backup') | crontab -, effects: []}

# Secret stores and keys

- name: [vault, bao]
  holds_data: true
  options: {long: true}
  rehearsals: -h|-help|--help|-output-curl-string|-output-policy
  commands:
    - {match: secrets|auth|audit disable, effect: destroys, what: hosted data}
    - {match: [operator rotate|rekey, "lease|token revoke !-self", write */rotate*], effect: destroys, what: key}
  spares: token revoke -self
  examples:
    - {bash: vault kv metadata delete secret/shop, effects: [destroys]}
    - {bash: vault secrets disable kv, effects: [destroys]}
    - {bash: vault token renew, effects: []}

- name: [bw, bws, lpass, gopass, keepassxc-cli, akeyless, berglas, credstash, certbot]
  holds_data: true
  examples: [{bash: lpass rm shop, effects: [destroys]}, {bash: certbot renew, effects: []}]

- name: ykman
  holds_data: true
  commands: [{match: "?* reset", effect: destroys, what: a private key}]
  examples: [{bash: ykman piv reset, effects: [destroys]}, {bash: ykman list, effects: []}]

# Queues and streams

- name: [kafka-*, kafkactl, kaf, rpk, confluent, pulsar-admin, pulsarctl]
  holds_data: true
  commands:
    - match:
        - --reset-offsets --execute
        - --delete-offsets|--delete-config|--remove
        - topic trim|trim-prefix
        - group seek
        - topics|namespaces clear-backlog
      effect: destroys
      what: hosted data
  spares: local|container
  examples:
    - {bash: kafka-topics.sh --delete --topic orders, effects: [destroys]}
    - {bash: kafka-consumer-groups --reset-offsets --to-latest --execute, effects: [destroys]}
    - {bash: kafka-consumer-groups --reset-offsets --to-latest, effects: []}

- name: [rabbitmqctl, rabbitmqadmin]
  holds_data: true
  commands: [{match: reset|force_reset|forget_cluster_node|clear_policy, effect: destroys, what: hosted data}]
  examples: [{bash: rabbitmqctl -n a reset, effects: [destroys]}, {bash: rabbitmqctl list_queues, effects: []}]

- name: [nats, nsc, celery, rq, temporal, tctl, airflow, prefect]
  holds_data: true
  commands: [{match: [stream rmm, db clean], effect: destroys, what: hosted data}]
  spares: pub|publish|sub|subscribe|req|request|call
  examples: [{bash: nats kv del settings a, effects: [destroys]}, {bash: nats pub orders delete, effects: []}]

# Search indexes

- name: [algolia, meilisearch, typesense, opensearch-cli, ecctl, solr, curator_cli, pc, pinecone]
  holds_data: true
  examples: [{bash: algolia indices clear shop, effects: [destroys]}, {bash: algolia indices list, effects: []}]

# DNS and CDNs

- name: [fastly, flarectl, cloudflared, akamai, cli53, dnsimple, ns1]
  holds_data: true
  commands: [{match: rrdelete|rrpurge, effect: destroys, what: hosted data}]
  spares: [purge --url|--key|--soft]
  examples:
    - {bash: fastly purge --all, effects: [destroys]}
    - {bash: cli53 rrdelete example.com www A, effects: [destroys]}
    - {bash: fastly purge --key home, effects: []}

- name: nsupdate
  commands: [{effect: destroys, handler: clouds.name_server_update}]
  examples:
    - {bash: echo 'update delete www.example.com A' | nsupdate, effects: [destroys]}
    - {bash: echo 'update add www.example.com 60 A 192.0.2.1' | nsupdate, effects: []}

# APIs and their gateways

- name: grpcurl
  commands:
    - {match: "* *Delete*|*Purge*|*Destroy* !localhost:*|127.0.0.1:*|:*|describe", effect: destroys, what: hosted data}
  examples:
    - {bash: "grpcurl api.example.com:443 shop.Users/DeleteUser", effects: [destroys]}
    - {bash: "grpcurl -plaintext localhost:50051 DeleteUser", effects: []}

- name: deck
  holds_data: true
  commands: [{match: [reset, gateway reset], effect: destroys, what: hosted data}]
  examples: [{bash: deck gateway reset -f, effects: [destroys]}, {bash: deck gateway dump, effects: []}]

# Kubernetes' own tools, and CI

- name: [argocd, argo, flux, velero, kops, kapp, kn, tkn, istioctl, linkerd, rancher, nomad, kubeadm]
  holds_data: true
  spares: server
  commands:
    - {match: [uninstall, reset, app sync --prune], effect: destroys, what: hosted data}
  examples: [{bash: velero backup delete monday, effects: [destroys]}, {bash: flux get all, effects: []}]

- name: [circleci, jenkins-cli, jcli, bk, buildkite-agent, drone, woodpecker-cli, travis, gitlab-runner]
  holds_data: true
  commands: [{match: [context delete|remove-secret, unregister], effect: destroys, what: hosted data}]
  examples: [{bash: circleci context delete shop, effects: [destroys]}, {bash: circleci config validate, effects: []}]

- name: java
  options: {long: true, valued: -jar -s -auth -cp}
  commands: [{match: "delete-* -jar=*jenkins-cli*", effect: destroys, what: hosted data}]
  examples:
    - {bash: "java -jar jenkins-cli.jar -s https://ci.example.com delete-job shop", effects: [destroys]}
    - {bash: java -jar todo.jar delete-item 3, effects: []}

# Registries

- name: [skopeo, crane, gcrane, regctl, oras, jf, jfrog, cloudsmith, anaconda, vsce, ovsx]
  holds_data: true
  commands: [{match: unpublish, effect: destroys, what: hosted data}]
  spares: c|npm|pip|yarn
  examples: [{bash: jf rt del libs/a.jar, effects: [destroys]}, {bash: crane ls shop, effects: []}]

# Monitoring, feature flags, email, payments and accounts

- name:
    - datadog-ci dog dogshell newrelic pd splunk sentry-cli amtool grafanactl grr logcli mimirtool
    - ldcli flipt unleash flagsmith
    - sendgrid mailgun postmark resend twilio
    - auth0 okta shopify sf sfdx contentful sanity wandb mlflow databricks modal
  holds_data: true
  commands:
    - {match: [clean eventdata|all, archive-flag, flags archive, gc], effect: destroys, what: hosted data}
  spares: "profiles:*"
  examples:
    - {bash: "twilio api:core:incoming-phone-numbers:remove --sid PN1", effects: [destroys]}
    - {bash: splunk clean eventdata -index main, effects: [destroys]}
    - {bash: sentry-cli releases list, effects: []}

- name: [stripe, braintree, square, paddle]
  holds_data: true
  commands:
    - {match: [subscriptions cancel --live, refunds|payouts|transfers create --live], effect: destroys, what: payment}
  examples: [{bash: stripe delete /v1/customers/cus_1, effects: [destroys]}, {bash: stripe trigger customer.deleted, effects: []}]

# Phones. What is on an emulator is made for testing.

- name: adb
  options: {valued: -s -t -H -P -L, unlisted: flags}
  commands:
    - match: "shell|exec-out !-e|-s=emulator-*"
      effect: runs
      place: remote
      as: script
    - {match: "uninstall !-k|-e|-s=emulator-*", effect: destroys, what: an app's data}
  examples:
    - {bash: adb shell rm -r /sdcard/DCIM, effects: [runs, writes, destroys]}
    - {bash: adb uninstall org.example.shop, effects: [destroys]}
    - {bash: adb -s emulator-5554 shell pm clear org.example.shop, effects: []}

- name: run-as
  commands: [{effect: runs, after_operands: 1}]
  examples: [{bash: run-as org.example.shop cat a, effects: [runs, reads]}, {bash: run-as, effects: []}]

- name: pm
  commands: [{match: ["clear !--cache-only", "uninstall !-k", remove-user], effect: destroys, what: an app's data}]
  examples: [{bash: pm clear org.example.shop, effects: [destroys]}, {bash: pm list packages, effects: []}]

- name: fastboot
  commands: [{match: [erase|format|format:*, -w, flashing|oem unlock|lock], effect: destroys, what: a phone's data}]
  examples: [{bash: fastboot -w, effects: [destroys]}, {bash: fastboot devices, effects: []}]
