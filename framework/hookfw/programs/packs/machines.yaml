# Containers, clusters and other machines. Most of these can run a command there.

- name: [ssh, autossh]
  judged_when_unknown: true
  options: {valued: -B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w, unlisted: flags}
  commands:
    - {match: "!-N|-G|-O|-W|-V|-Q", effect: runs, place: remote, after_operands: 1, as: script, default: sh}
  examples:
    - {bash: ssh -Ai key.pem box dropdb shop, effects: [runs, destroys]}
    - {bash: ssh box -t cat .env, effects: [runs, reads, reveals]}
    - {bash: ssh box echo dropdb shop, effects: [runs]}
    - {bash: ssh -N -L 5432:db:5432 box, effects: []}

- name: [tsh, tailscale]
  options: {valued: -l -p -i -o -L -J --proxy --cluster --user --login, unlisted: flags}
  commands: [{match: ssh, effect: runs, place: remote, after_operands: 1, as: script, default: sh}]
  examples: [{bash: tsh ssh box dropdb shop, effects: [runs, destroys]}, {bash: tsh ls, effects: []}]

- name: [pssh, parallel-ssh, pdsh, clush]
  options: {valued: -h -H -l -p -o -e -t -O -x -X -w -g -f -u, unlisted: flags}
  commands: [{effect: runs, place: remote, as: script}]
  examples: [{bash: pssh -ih hosts dropdb shop, effects: [runs, destroys]}, {bash: pssh --version, effects: []}]

- name: ansible
  options: {valued: -m -i -u -e -l --module-name}
  rehearsals: -C|--check|--help
  commands:
    - match:
        - "!-m|--module-name !-C|--check"
        - "-m=*shell|-m=*command|-m=*raw|--module-name=*shell|--module-name=*command !-C|--check"
      effect: runs
      place: remote
      option: -a --args
    - {match: "-m=*file|-m=*_db -a=*state=absent*|--args=*state=absent*", effect: destroys, what: hosted data}
  examples:
    - {bash: ansible db -m shell -a 'dropdb shop', effects: [runs, destroys]}
    - {bash: ansible db -m file -a 'path=/data state=absent', effects: [destroys]}
    - {bash: ansible db -m debug -a 'msg=dropdb', effects: []}

- name: salt
  commands: [{match: "?* cmd.run|cmd.shell", effect: runs, place: remote, as: script, count: 1}]
  examples: [{bash: salt db cmd.run 'dropdb shop', effects: [runs, destroys]}, {bash: salt db test.ping, effects: []}]

- name: lftp
  options: {valued: -e -c}
  commands: [{match: "-e=*--delete*|-c=*--delete*|-e=*rm?-r*|-c=*rm?-r*", effect: destroys, what: hosted data}]
  examples: [{bash: lftp -e 'mirror -R --delete . www' box, effects: [destroys]}, {bash: lftp -e ls box, effects: []}]

- name: [sftp, ftp]
  commands: [{effect: runs, place: remote, handler: shells.batch_deletes}]
  examples: [{bash: echo 'rm a' | sftp -b - box, effects: [runs, writes, destroys]}, {bash: sftp box, effects: []}]

- name: virsh
  holds_data: true
  spares: destroy|net-destroy|pool-destroy  # these only switch off
  commands: [{match: undefine --remove-all-storage|--storage, effect: destroys, what: a virtual machine's disks}]
  examples: [{bash: virsh undefine db --remove-all-storage, effects: [destroys]}, {bash: virsh destroy db, effects: []}]

- name: [lxc, incus, multipass]
  holds_data: true
  spares: image|remote
  commands: [{match: exec, effect: runs, place: container, after: "--", after_operands: 1}]
  examples: [{bash: lxc exec db -- dropdb shop, effects: [runs, destroys]}, {bash: lxc list, effects: []}]

- name: devcontainer
  commands: [{match: exec, effect: runs, place: container, options: {unlisted: valued}}]
  examples:
    - {bash: devcontainer exec --workspace-folder . dropdb shop, effects: [runs, destroys]}
    - {bash: devcontainer up, effects: []}

- name: vagrant
  commands:
    - {match: ssh, effect: runs, place: remote, option: -c --command}
    - {match: ssh, effect: runs, place: remote, handler: shells.after_ssh_options}
    - {match: destroy, effect: destroys, what: a virtual machine and its disks}
  examples:
    - {bash: vagrant ssh db -c 'dropdb shop', effects: [runs, destroys]}
    - {bash: vagrant ssh -- -t dropdb shop, effects: [runs, destroys]}
    - {bash: vagrant status, effects: []}

- name: [docker, podman, nerdctl, finch]
  options:
    valued: >-
      -H -c -l --host --context --config --log-level --tlscacert --tlscert --tlskey --url
      --connection --namespace
    flags: -D --debug --tls --tlsverify
  commands:
    - match: compose
      options: &compose
        valued: >-
          -f -p --file --project-name --profile --env-file --project-directory --ansi --progress
          --parallel
    - {match: [exec, container exec], options: {flags: -l --latest}}
    - {match: [exec -l|--latest, container exec -l|--latest], effect: runs, place: container}
    - match: [exec|run, container|compose exec|run]
      effect: runs
      place: container
      after_operands: 1
      folder: -w --workdir
      program_from: --entrypoint
      options: &entering
        unlisted: valued
        end_after: 1
        flags: >-
          -d -i -t -T -P -q --rm --detach --interactive --tty --no-tty --no-TTY --privileged --init
          --no-deps --build --service-ports --use-aliases --remove-orphans --read-only --quiet
          --quiet-pull --quiet-build --publish-all --no-healthcheck --oom-kill-disable --sig-proxy
          --disable-content-trust --use-api-socket --replace --rmi --env-host --no-hosts --help
          --dry-run
    - {match: [rm, container|compose|volume rm|remove|prune], options: {flags: -f -l -a -s -v --force}}
    - match:
        - volume rm|remove|prune
        - system prune --volumes
        - system reset
        - machine rm|reset
        - rm -v|--volumes
        - container rm|remove -v|--volumes
        - compose down|rm -v|--volumes|--volume
      effect: destroys
      what: volume
    - {match: secret|stack|service rm|remove, effect: destroys, what: hosted data}
    - {match: volume create, effect: writes, what: volume, how: creates}
    - {match: [push, image|compose|manifest push, build|buildx|compose * --push], effect: publishes, what: image}
  examples:
    - {bash: docker volume rm db, effects: [destroys]}
    - {bash: docker compose -f a.yml rm -fv, effects: [destroys]}
    - {bash: docker compose run --rm web cat .env, effects: [runs, reads, reveals]}
    - {bash: docker run -ite A=1 --entrypoint dropdb postgres shop, effects: [runs, destroys]}
    - {bash: docker run --entrypoint sh postgres -c 'dropdb shop', effects: [runs, destroys]}
    - {bash: docker compose run --entrypoint '' web dropdb shop, effects: [runs, destroys]}
    - {bash: "docker run --rm hashicorp/terraform:1.9 apply", effects: [runs, publishes]}
    - {bash: podman exec -it -l dropdb shop, effects: [runs, destroys]}
    - {bash: docker compose $FILES down -v, effects: [destroys]}
    - {bash: docker buildx build --push ., effects: [publishes]}
    - {bash: docker run --rm -v a:/a image, effects: []}
    - {bash: docker volume ls, effects: []}

- name: [docker-compose, podman-compose]
  options: *compose
  commands:
    - match: exec|run
      effect: runs
      place: container
      after_operands: 1
      folder: -w --workdir
      program_from: --entrypoint
      options: *entering
    - {match: rm, options: {flags: -f}}
    - {match: down|rm -v|--volumes|--volume, effect: destroys, what: volume}
    - {match: [push, build --push], effect: publishes, what: image}
  examples:
    - {bash: docker-compose push, effects: [publishes]}
    - {bash: docker-compose down -v, effects: [destroys]}
    - {bash: docker-compose down, effects: []}

- name: sail
  starts_tools: true
  commands: [{match: down|rm -v|--volumes|--volume, effect: destroys, what: volume}]
  examples:
    - {bash: "sail artisan migrate:fresh", effects: [runs, destroys]}
    - {bash: sail up -d, effects: []}

- name: ddev
  starts_tools: true
  commands:
    - {match: exec, effect: runs, place: container, options: {valued: -s -d -p --service --dir --project, unlisted: flags}}
    - {match: [delete --omit-snapshot|-O, stop --remove-data|-R --omit-snapshot|-O], effect: destroys, what: volume}
  examples: [{bash: ddev exec -s db dropdb shop, effects: [runs, destroys]}, {bash: ddev delete, effects: []}]

- name: lando
  starts_tools: true
  commands:
    - {match: ssh, effect: runs, place: container, option: -c --command}
    - {match: destroy, effect: destroys, what: volume}
  examples: [{bash: lando destroy -y, effects: [destroys]}, {bash: lando rebuild, effects: []}]

- name: [colima, minikube, limactl]
  commands:
    - {match: ssh, effect: runs, place: remote, as: script, default: sh}
    - {match: delete, effect: destroys, what: volume}
  examples: [{bash: minikube delete, effects: [destroys]}, {bash: colima stop, effects: []}]

- name: [kubectl, oc, kubecolor, k]
  options:
    valued: >-
      -n -s -f -l -o -c -k -p -v --namespace --context --kubeconfig --cluster --user --server
      --token --as --as-group --filename --selector --output --container --request-timeout
  commands:
    - match: "exec|run|debug !--dry-run"
      effect: runs
      place: container
      after: "--"
      after_operands: 1
      options: {valued: --image --env --restart --pod-running-timeout, unlisted: flags}
    - {match: rsh, effect: runs, place: container, after_operands: 1, options: {unlisted: flags}}
    - {match: delete, effect: destroys, handler: clouds.deleted_resources}
    - {match: [apply --prune, apply|replace --force], effect: destroys, what: hosted data}
    - match:
        - apply|create|delete|edit|patch|replace|scale|autoscale|set|label|annotate|taint
        - drain|cordon|uncordon|expose|run
        - rollout restart|undo|pause|resume
        - certificate approve|deny
      effect: publishes
    - {match: config view --raw, effect: reveals}
  examples:
    - {bash: kubectl -n prod delete pvc data, effects: [destroys, publishes]}
    - {bash: kubectl delete secret tls, effects: [destroys, publishes]}
    - {bash: kubectl delete pod web-1, effects: [publishes]}
    - {bash: kubectl exec db -itc postgres -- dropdb shop, effects: [runs, destroys]}
    - {bash: "kubectl exec db psql -- -c 'DROP TABLE a'", effects: [runs, destroys]}
    - {bash: kubectl apply -f a.yaml --dry-run=client, effects: []}
    - {bash: kubectl get pods, effects: []}

- name: helm
  options: {valued: -n -f --namespace --kube-context --kubeconfig --values --set --version, flags: --debug}
  commands:
    - {match: uninstall|delete|del|un, effect: destroys, what: hosted data}
    - {match: install|upgrade|uninstall|delete|del|un|rollback|push, effect: publishes}
  examples: [{bash: helm upgrade shop ., effects: [publishes]}, {bash: helm template install, effects: []}]

- name: helmfile
  holds_data: true
  spares: cache
  commands: [{match: apply|sync|destroy|delete, effect: publishes}]
  examples: [{bash: helmfile -e prod sync, effects: [publishes]}, {bash: helmfile diff, effects: []}]
