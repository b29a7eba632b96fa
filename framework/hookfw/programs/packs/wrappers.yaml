# Programs that run another command, or code, on this machine.

- name: >-
    builtin nohup setsid unbuffer chronic busybox fakeroot noglob nocorrect entr valgrind ltrace
    unshare proxychains torsocks tini dumb-init corepack bunx pkgx gtime shx
  commands: [{effect: runs}]
  examples: [{bash: nohup cat a, effects: [runs, reads]}, {bash: nohup --help, effects: []}]

# GNU's tools, as Homebrew and the BSDs name them.
- name: >-
    grm grmdir gunlink gshred gcp gmv gln ginstall gdd gtee gtruncate gtouch gmkdir gmktemp gchmod
    gchown gchgrp gfind gxargs gtar gpatch gcat gtac ghead gtail gcut gsort guniq gbase64 god gls
    gecho gprintf grealpath greadlink genv gnice gnohup gstdbuf gchroot gkill
  commands: [{match: "!--help|--version", effect: runs, handler: shells.without_prefix}]
  examples: [{bash: grm -rf a, effects: [runs, writes, destroys]}, {bash: grm --version, effects: []}]

- name: [repeat, chrt, taskset, gosu, su-exec, chroot, envchain]
  commands: [{effect: runs, after_operands: 1}]
  examples: [{bash: taskset -c 1 cat a, effects: [runs, reads]}, {bash: taskset -p 100, effects: []}]

- name: [timeout, gtimeout]
  options: {valued: -s -k --signal --kill-after}
  commands: [{effect: runs, after_operands: 1}]
  examples: [{bash: timeout -k 1 5 cat a, effects: [runs, reads]}, {bash: timeout 5, effects: []}]

- name: flock
  options: {valued: -w -E --timeout --wait}
  commands:
    - {effect: runs, option: -c --command}
    - {effect: runs, after_operands: 1}
  examples: [{bash: flock lock -c 'cat a', effects: [runs, reads]}, {bash: flock -w 5 9, effects: []}]

- name: env
  options: {valued: -u -S -P --unset --split-string, end_after: 1}
  commands: [{effect: runs, folder: -C --chdir, handler: shells.env}]
  examples: [{bash: env -u A B=1 cat a, effects: [runs, reads]}, {bash: env B=1, effects: []}]

- name: command
  commands: [{match: "!-v|-V", effect: runs}]
  examples: [{bash: command cat a, effects: [runs, reads]}, {bash: command -v rm a, effects: []}]

- name: time
  options: {valued: -f --format --output}
  commands: [{effect: runs}, {effect: writes, option: -o}]
  examples: [{bash: /usr/bin/time -o a ls, effects: [runs, writes]}, {bash: /usr/bin/time -p ls -o a, effects: [runs]}]

- name: [nice, ionice]
  options: {valued: -n -c --adjustment --class --classdata}
  commands: [{effect: runs}]
  examples: [{bash: nice -n 5 cat a, effects: [runs, reads]}, {bash: nice -n 5, effects: []}]

- name: exec
  options: {valued: -a}
  commands: [{effect: runs}]
  examples: [{bash: exec -a name cat a, effects: [runs, reads]}, {bash: exec, effects: []}]

- name: stdbuf
  options: {valued: -i -o -e}
  commands: [{effect: runs}]
  examples: [{bash: stdbuf -o L cat a, effects: [runs, reads]}, {bash: stdbuf -o L, effects: []}]

- name: caffeinate
  options: {valued: -t -w}
  commands: [{effect: runs}]
  examples: [{bash: caffeinate -i cat a, effects: [runs, reads]}, {bash: caffeinate -t 60, effects: []}]

- name: arch
  options: {long: true, valued: -arch -d -e}
  commands: [{effect: runs}]
  examples: [{bash: arch -arm64 cat a, effects: [runs, reads]}, {bash: arch, effects: []}]

- name: xcrun
  options: {long: true, valued: -sdk --sdk --toolchain}
  commands: [{effect: runs}]
  examples: [{bash: xcrun -sdk macosx cat a, effects: [runs, reads]}, {bash: xcrun --show-sdk-path, effects: []}]

- name: sandbox-exec
  options: {valued: -f -n -p -D}
  commands: [{effect: runs}]
  examples: [{bash: sandbox-exec -f p cat a, effects: [runs, reads]}, {bash: sandbox-exec -f p, effects: []}]

- name: strace
  options: {valued: -e -o -p -s -u}
  commands: [{effect: runs}]
  examples: [{bash: strace -e open cat a, effects: [runs, reads]}, {bash: strace -p 100, effects: []}]

- name: xvfb-run
  options: {valued: -n -s -f -e --server-args}
  commands: [{effect: runs}]
  examples: [{bash: xvfb-run -a cat a, effects: [runs, reads]}, {bash: xvfb-run -n 99, effects: []}]

- name: screen
  options: {valued: -S -c -t -p}
  commands: [{effect: runs}]
  examples: [{bash: screen -dmS job cat a, effects: [runs, reads]}, {bash: screen -S job, effects: []}]

- name: sshpass
  options: {valued: -p -f}
  commands: [{effect: runs}]
  examples: [{bash: sshpass -f p ssh box dropdb shop, effects: [runs, destroys]}, {bash: sshpass -V, effects: []}]

- name: systemd-run
  options: {valued: -u -p -E --unit --property}
  commands: [{effect: runs}]
  examples: [{bash: systemd-run -u job cat a, effects: [runs, reads]}, {bash: systemd-run -u job, effects: []}]

- name: watchexec
  options: {valued: -e -w -i -f --exts --watch --ignore --filter}
  commands: [{effect: runs}]
  examples: [{bash: watchexec -e py cat a, effects: [runs, reads]}, {bash: watchexec -e py, effects: []}]

- name: watch
  options: {valued: -n --interval}
  commands: [{effect: runs, as: script}]
  examples: [{bash: watch -n 1 'ls; cat a', effects: [runs, reads]}, {bash: watch -n 1, effects: []}]

- name: script
  options: {valued: -t -T -I -O -B -E -m -o, end_after: 2}
  commands:
    - {effect: runs, option: -c --command}
    - {effect: runs, after_operands: 1}
  examples:
    - {bash: script -qc 'cat a' /dev/null, effects: [runs, reads]}
    - {bash: script -q /dev/null cat a, effects: [runs, reads]}
    - {bash: script -q, effects: []}

- name: nodemon
  options: {valued: -e -w --ext --watch}
  commands: [{effect: runs, option: -x --exec}]
  examples: [{bash: nodemon -x 'cat a', effects: [runs, reads]}, {bash: nodemon -w src, effects: []}]

- name: concurrently
  is_tool: true
  options: {valued: -n -c -p -s --names --prefix-colors --prefix --success}
  commands: [{effect: runs, as: scripts}]
  examples: [{bash: concurrently ls 'cat a', effects: [runs, reads]}, {bash: concurrently -n 'cat a', effects: []}]

- name: hyperfine
  options: {valued: -w -r -m -M -p -s -n -S --warmup --runs --prepare --setup --export-json}
  commands: [{effect: runs, as: scripts}]
  examples: [{bash: hyperfine -w 3 'cat a', effects: [runs, reads]}, {bash: hyperfine -w 3, effects: []}]

- name: tmux
  options: {valued: -s -n -c -t -x -y -e -L -S -f, end_after: 2}
  commands:
    - {match: new|new-session|new-window|neww|split-window|splitw|send-keys|send, effect: runs, handler: shells.tmux}
  examples:
    - {bash: tmux new -d -s job 'cat a', effects: [runs, reads]}
    - {bash: tmux send-keys -t job 'cat a', effects: []}

- name: rtk
  options: {end_after: 1}
  commands:
    - {match: err|test|summary|run, effect: runs, as: script, after: -c}
    - {match: proxy, effect: runs}
    - {match: read, effect: runs, handler: shells.as_cat}
    - {effect: runs}
  examples: [{bash: rtk read a, effects: [runs, reads]}, {bash: rtk --version, effects: []}]

- name: xargs
  options:
    valued: -d -E -I -J -L -n -P -s -R --delimiter --max-args --max-procs --max-chars
    attached: -i -l -e
    end_after: 1
  commands: &batches
    - {effect: runs, default: echo, handler: find.each_item}
    - {effect: reads, option: -a --arg-file}
  examples:
    - {bash: echo a | xargs -n 1 rm, effects: [runs, writes, destroys]}
    - {bash: echo rm a | xargs, effects: [runs]}

- name: parallel
  options: {valued: -j -n -N -I -S --jobs --colsep --joblog --halt --timeout, end_after: 1}
  commands: *batches
  examples:
    - {bash: "parallel -j 2 cat ::: a b", effects: [runs, reads]}
    - {bash: "parallel echo ::: rm a", effects: [runs]}

# Other users

- name: sudo
  judged_when_unknown: true
  options: {valued: -u -g -C -h -p -R -r -t -T -U --user --group --host --prompt}
  commands:
    - {effect: elevates}
    - {match: "!-l|--list|-e|--edit", effect: runs, folder: -D --chdir}
    - {match: "-s|-i|--shell|--login !?*", effect: runs, handler: shells.input_script}
  examples:
    - {bash: sudo -u app cat a, effects: [elevates, runs, reads]}
    - {bash: sudo -l cat a, effects: [elevates]}

- name: [doas, pkexec, run0, gsudo]
  judged_when_unknown: true
  options: {valued: -u -g -C -D --user --group --chdir}
  commands: [{effect: elevates}, {effect: runs}]
  examples: [{bash: doas -u app cat a, effects: [elevates, runs, reads]}, {bash: run0, effects: [elevates]}]

- name: sudoedit
  commands: [{effect: elevates}]
  examples: [{bash: sudoedit /etc/hosts, effects: [elevates]}, {bash: which sudoedit, effects: []}]

- name: su
  judged_when_unknown: true
  options: &su {valued: -c -s -g -G -u --command --shell --group --user}
  commands: [{effect: elevates}, {effect: runs, handler: shells.su}]
  examples:
    - {bash: su app -c 'cat a', effects: [elevates, runs, reads]}
    - {bash: su app, effects: [elevates, runs]}

- name: runuser
  options: *su
  commands: [{effect: runs, handler: shells.su}]
  examples: [{bash: runuser -u app -- cat a, effects: [runs, reads]}, {bash: runuser app, effects: [runs]}]

# Environments and secrets

- name: [dotenv, dotenv-cli]
  is_tool: true
  options: {valued: -e -f -v -c}
  commands: [{effect: runs}]
  examples: [{bash: dotenv -e .env.test -- cat a, effects: [runs, reads]}, {bash: dotenv -e .env, effects: []}]

- name: [env-cmd, cross-env]
  is_tool: true
  options: {valued: -f -e --file}
  commands: [{effect: runs}]
  examples: [{bash: env-cmd -f .env cat a, effects: [runs, reads]}, {bash: env-cmd -f .env, effects: []}]

- name: [dotenvx, doppler, infisical]
  holds_data: true
  commands: [{match: run, effect: runs, option: --command}, {match: run, effect: runs, after: "--"}]
  examples: [{bash: doppler run -c dev -- cat a, effects: [runs, reads]}, {bash: doppler setup, effects: []}]

- name: op
  holds_data: true
  spares: account|signout
  commands:
    - {match: run, effect: runs, after: "--"}
    - {match: read, effect: reveals}
  examples:
    - {bash: "op read op://vault/item/password", effects: [reveals]}
    - {bash: "op read op://vault/item/password | docker login --password-stdin", effects: []}
    - {bash: op run --env-file .env.op -- cat a, effects: [runs, reads]}

- name: [aws-vault, chamber]
  holds_data: true
  spares: clear
  commands: [{match: exec, effect: runs, after: "--", after_operands: 1}]
  examples: [{bash: aws-vault exec prod -- aws s3 rb s3://a, effects: [runs, destroys, publishes]}, {bash: aws-vault list, effects: []}]

- name: [direnv, nvm]
  commands: [{match: exec, effect: runs, after_operands: 1}]
  examples: [{bash: direnv exec . cat a, effects: [runs, reads]}, {bash: nvm use 20, effects: []}]

- name: rustup
  commands: [{match: run, effect: runs, after_operands: 1}]
  examples: [{bash: rustup run stable cat a, effects: [runs, reads]}, {bash: rustup update, effects: []}]

- name: [asdf, pyenv, rbenv, fnm, bundle]
  commands: [{match: exec, effect: runs}]
  examples: [{bash: bundle exec rails db:drop, effects: [runs, destroys]}, {bash: bundle install, effects: []}]

- name: [opam, stack, flox]
  commands: [{match: exec|activate, effect: runs, after: "--"}]
  examples: [{bash: opam exec --switch 5 -- cat a, effects: [runs, reads]}, {bash: stack build, effects: []}]

- name: mise
  options: {valued: -E -j --env --jobs}
  commands:
    - {effect: runs, option: -c --command}
    - {match: exec|x, effect: runs, after: "--", after_operands: 1, folder: -C --cd}
  examples: [{bash: mise exec node@20 python@3 -- cat a, effects: [runs, reads]}, {bash: mise use node, effects: []}]

- name: volta
  commands: [{match: run, effect: runs, options: {valued: --node --npm --pnpm --yarn --env}}]
  examples: [{bash: volta run --node 20 cat a, effects: [runs, reads]}, {bash: volta list, effects: []}]

- name: [conda, mamba, micromamba]
  commands:
    - {match: run, effect: runs, options: {valued: -n -p --name --prefix --cwd}}
    - {match: uninstall|remove * hookfw, effect: writes, what: guards}
  examples: [{bash: conda run -n ml cat a, effects: [runs, reads]}, {bash: conda list, effects: []}]

- name: [devbox, pixi, rye, foreman, honcho, coverage]
  commands: [{match: run, effect: runs, options: {valued: -e -c --environment --env --config --manifest-path}}]
  examples: [{bash: pixi run cat a, effects: [runs, reads]}, {bash: pixi install, effects: []}]

- name: nix
  options: {last: -c --command}
  commands: [{match: develop|shell -c|--command, effect: runs, after: -c --command}]
  examples: [{bash: nix develop .#ci -c cat a, effects: [runs, reads]}, {bash: nix develop .#ci, effects: []}]

- name: nix-shell
  commands: [{effect: runs, option: --run --command}]
  examples: [{bash: nix-shell --run 'cat a', effects: [runs, reads]}, {bash: nix-shell -p jq, effects: []}]

# Shells and interpreters

- name: [sh, bash, zsh, dash, ksh, ash, fish, csh, tcsh, mksh, yash, $SHELL, "${SHELL}"]
  judged_when_unknown: true
  options: {valued: -o -O --rcfile --init-file, end_after: 1}
  commands: [{match: "!-n|--version|--help", effect: runs, handler: shells.shell}]
  examples: [{bash: bash -ec 'cat a', effects: [runs, reads]}, {bash: bash -n a.sh, effects: []}]

- name: [source, .]
  options: {end_after: 1}
  commands: [{effect: runs, handler: shells.source}, {effect: reads, count: 1}]
  examples: [{bash: source .env, effects: [runs, reads]}, {bash: echo 'rm a' | source /dev/stdin, effects: [runs, writes, destroys]}]

- name: eval
  options: {end_after: 1}
  commands: [{effect: runs, handler: shells.evaluate}]
  examples: [{bash: eval cat a, effects: [runs, reads]}, {bash: eval echo cat a, effects: [runs]}]

- name: trap
  options: {end_after: 1}
  commands: [{effect: runs, handler: shells.trap}]
  examples: [{bash: trap 'cat a' EXIT, effects: [runs, reads]}, {bash: trap -p, effects: []}]

- {name: read, options: {valued: -a -d -i -n -N -p -t -u}}
- {name: mapfile, options: {valued: -d -n -O -s -u -C -c}}

- name: [python, "python[0-9]*", pypy, "pypy[0-9]*"]
  options: {valued: -c -m -W -X, last: -c -m, end_after: 1}
  language: Python
  starts_tools: true
  commands:
    - {match: -m, effect: runs, handler: shells.python_module}
    - {effect: runs, script: -c, handler: shells.interpreter}
  examples:
    - {bash: python3.12 manage.py flush, effects: [runs, destroys]}
    - {bash: python -c 'import shutil; shutil.rmtree("a")', effects: [runs, writes, destroys]}
    - {bash: python -m pytest flush, effects: [runs]}

- name: [node, nodejs]
  options: {long: true, valued: -e -pe -r --eval --require --import --input-type --loader, end_after: 1}
  language: JavaScript
  starts_tools: true
  commands:
    - {match: --run, effect: runs, reader: packages}
    - {match: "-p|--print !-e|--eval|--print=?*", effect: runs, handler: shells.first_as_code}
    - {effect: runs, script: -e -pe --eval --print --check -c, handler: shells.interpreter}
  examples:
    - {bash: "node -pe 'fs.rmSync(\"a\")'", effects: [runs, writes, destroys]}
    - {bash: "node -p -e 'fs.rmSync(\"a\")'", effects: [runs, writes, destroys]}
    - {bash: node node_modules/.bin/prisma migrate reset, effects: [runs, destroys]}
    - {bash: node server.js migrate reset, effects: [runs]}

- name: deno
  language: JavaScript
  starts_tools: true
  commands:
    - {match: eval, effect: runs, handler: shells.first_as_code}
    - {match: run, effect: runs, handler: shells.interpreter}
    - {effect: runs, handler: shells.interpreter}
  examples:
    - {bash: deno run -A prisma migrate reset, effects: [runs, destroys]}
    - {bash: deno run main.ts, effects: [runs]}

- name: perl
  options: {valued: -e -E -I, attached: -M -m -i -F -x -C, end_after: 1}
  language: Perl
  prints: "!-i"
  commands:
    - {effect: runs, script: -e -E -c, handler: shells.interpreter}
    - {match: -i|-n|-p, effect: reads, script: -e -E}
    - {match: -i, effect: writes, script: -e -E}
  examples:
    - {bash: perl -pi -e s/a/b/ a, effects: [runs, reads, writes]}
    - {bash: perl tool.pl a, effects: [runs]}

- name: ruby
  options: {valued: -e -r -I -C, attached: -i -F, end_after: 1}
  language: Ruby
  prints: "*"
  starts_tools: true
  commands:
    - {effect: runs, script: -e -c, handler: shells.interpreter}
    - {match: -i|-n|-p, effect: reads, script: -e}
    - {match: -i, effect: writes, script: -e}
  examples:
    - {bash: "ruby bin/rails db:drop", effects: [runs, destroys]}
    - {bash: ruby -ne 'print' a, effects: [runs, reads]}

- name: [php, "php[0-9]*"]
  options: {valued: -r -f -d -c -R -B -E -S, end_after: 1}
  language: PHP
  starts_tools: true
  commands: [{effect: runs, script: -r -R -l, handler: shells.interpreter}]
  examples:
    - {bash: "php artisan migrate:fresh", effects: [runs, destroys]}
    - {bash: php artisan migrate, effects: [runs]}

- name: [lua, Rscript]
  options: {valued: -e -l, end_after: 1}
  commands: [{effect: runs, script: -e, handler: shells.interpreter}]
  examples: [{bash: lua -e 'rm a', effects: [runs]}, {bash: which lua, effects: []}]

- name: osascript
  options: {valued: -e -l -s, end_after: 1}
  commands:
    - {effect: runs, handler: applescript.shell_scripts}
    - {effect: elevates, handler: applescript.privileges}
    - {effect: kills, handler: applescript.shutdowns}
    - {effect: destroys, handler: applescript.emptied_trash}
  examples:
    - {bash: "osascript -e 'tell application \"Finder\" to empty the trash'", effects: [destroys]}
    - {bash: "osascript -e 'do shell script \"cat a\" with administrator privileges'", effects: [runs, reads, elevates]}
    - {bash: "osascript -e 'tell app \"System Events\" to shut down'", effects: [kills]}
    - {bash: "osascript -e 'display notification \"with administrator privileges\"'", effects: []}

- name: symfony
  starts_tools: true
  commands: [{match: "cloud:*:delete", effect: destroys, what: hosted data}]
  examples: [{bash: "symfony cloud:project:delete", effects: [destroys]}, {bash: symfony serve, effects: []}]

- name: [tsx, ts-node]
  options: {valued: -e -r --eval --require --import --tsconfig --project, end_after: 1}
  language: JavaScript
  starts_tools: true
  commands: [{effect: runs, script: -e --eval, handler: shells.interpreter}]
  examples:
    - {bash: "tsx -e 'fs.rmSync(\"a\")'", effects: [runs, writes, destroys]}
    - {bash: tsx watch server.ts, effects: [runs]}

- {name: [spring, composer, k3s, microk8s], starts_tools: true}
