# Git, and the programs that install its hooks.

- name: git
  options:
    valued: -C -c --git-dir --work-tree --namespace --config-env
    unlisted: flags
    prefix: git
  prints: show|diff|grep|blame
  rehearsals: -h|--help
  commands:
    # Git takes any start of a long option. `abbreviated` has those that matter here.
    - match: commit
      options:
        valued: >-
          -m -F -C -c -t --message --file --author --date --template --fixup --squash
          --reuse-message --reedit-message --cleanup --trailer --pathspec-from-file
        attached: -S -u
        abbreviated: --no-verify --all --message --file --dry-run
    - match: push
      options:
        valued: -o --push-option --repo --receive-pack --exec --recurse-submodules
        abbreviated: >-
          --force --force-with-lease --force-if-includes --mirror --all --branches --delete
          --dry-run --tags --no-verify --repo --push-option
    - match: checkout
      options:
        valued: -b -B --orphan --conflict --pathspec-from-file
        abbreviated: --force --ours --theirs --detach --orphan --track --pathspec-from-file
    - match: switch
      options:
        valued: -c -C --create --force-create --orphan --conflict
        abbreviated: --force --force-create --create --discard-changes --detach --orphan --track
    - match: restore
      options:
        valued: -s --source --conflict --pathspec-from-file
        abbreviated: --staged --source --worktree --ours --theirs --pathspec-from-file
    - match: reset
      options: {valued: --pathspec-from-file, abbreviated: --hard --soft --keep --merge --recurse-submodules}
    - {match: clean, options: {valued: -e --exclude, abbreviated: --force --dry-run --exclude --interactive}}
    - {match: branch|tag, options: {valued: --contains --no-contains --merged --no-merged --points-at --sort --format}}
    - match: branch
      options: {valued: -u --set-upstream-to, abbreviated: --delete --force --move --copy --remotes --set-upstream-to}
    - {match: tag, options: {valued: -m -F -u --message --file, attached: -n}}
    - {match: stash, options: {valued: -m --message, abbreviated: --include-untracked --all --keep-index --message}}
    - {match: merge|pull|rebase, options: {valued: -s -X --strategy --strategy-option, attached: -S}}
    - {match: merge|pull|rebase|am, options: {abbreviated: --no-verify --abort}}
    - {match: merge, options: {valued: -m -F --message --file --into-name}}
    - {match: rebase, options: {valued: -x --exec --onto}}
    - {match: cherry-pick, options: {valued: -m -X --mainline --strategy --strategy-option, attached: -S}}
    - {match: read-tree, options: {valued: --prefix --index-output, abbreviated: --reset --dry-run}}
    - {match: checkout-index, options: {valued: --prefix --stage, abbreviated: --force --all}}
    - {match: update-ref, options: {valued: -m}}
    - {match: worktree, options: {valued: -b -B --reason, abbreviated: --force --detach}}
    - {match: clone, options: {valued: -b -o -c -j --branch --origin --depth --config --filter --reference}}
    - {match: init, options: {valued: -b --initial-branch --template}}
    - {match: config, options: {valued: -f --file --type --default}}
    - match: log|show|diff
      options:
        valued: >-
          -n -S -G -L -O --max-count --skip --since --until --after --before --author --committer
          --grep --output --diff-filter --date
        attached: -U
    - {match: blame, options: {valued: -L -S --contents --since --date}}
    - match: grep
      options:
        valued: -e -f -A -B -C -m --max-depth
        attached: -O
        abbreviated: --open-files-in-pager --no-index --no-exclude-standard --untracked
    - {match: subtree, options: {valued: -P -m -b --prefix --message --branch}}
    - {match: submodule|bisect, options: {end_after: 2}}

    - {match: submodule foreach, effect: runs, handler: git.in_each_submodule}
    - {match: bisect run, effect: runs}
    - {match: rebase, effect: runs, option: -x --exec}
    - {match: "?*", effect: runs, handler: git.alias}
    - {match: "?*", effect: runs, what: unknown alias, handler: git.unknown_alias}
    - match: commit|merge|rebase|cherry-pick|push|pull|am|revert|checkout|switch
      effect: runs
      what: git hooks
      handler: git.hooks

    - {match: [show|blame, "diff !--stat|--name-only|--name-status"], effect: reads, handler: git.shown_files}
    - {match: grep, effect: reads, script: -e -f}
    - {match: grep, effect: reads, option: -f}
    - {match: "add -f|--force !-n|--dry-run", effect: reads, how: sends}  # with the next push
    - {match: log|show|diff, effect: writes, option: --output}
    - {match: checkout|restore, effect: writes, handler: git.restored_files}
    - {match: "rm !--cached|-n|--dry-run", effect: writes, how: removes}
    - {match: mv, effect: writes, handler: files.move}
    - {match: "commit|merge|rebase|cherry-pick !--abort|--quit|--dry-run|-h|--help", effect: writes, handler: git.changed_branch}
    - {match: ["config ?* ** !get|--get*", config --unset|--unset-all], effect: writes, what: git settings}

    - {match: rm|reset|clean|checkout|switch|restore|stash|branch|worktree|update-ref, effect: destroys, handler: git.discarded_work}
    - match:
        - read-tree -u --reset !-n|--dry-run
        - checkout-index -f|--force -a|--all|--stdin !--prefix|--temp
        - checkout-index ?* -f|--force !--prefix|--temp
        - submodule deinit|update * -f|--force
      effect: destroys
      handler: git.discarded_work
    - match:
        - reflog expire --expire*=now|--expire*=all|--expire*=0 !-n|--dry-run
        - reflog drop
        - filter-repo -f|--force !--dry-run|--analyze
      effect: destroys
      what: git's way back to stashes and earlier commits
    - match: ["push -d|--delete|--prune !-n|--dry-run", "push * :?*|+:?* !-n|--dry-run"]
      effect: destroys
      handler: git.deleted_branches
    - {match: ["push !-n|--dry-run", "subtree push !-n|--dry-run"], effect: publishes, what: commits}
    - {match: [credential fill, credential-* get], effect: reveals}
  examples:
    - {bash: git push origin main, effects: [runs, publishes]}
    - {bash: git push -n origin main, effects: [runs]}
    - {bash: git reset --hard, effects: [destroys]}
    - {bash: git read-tree -u --reset HEAD, effects: [destroys]}
    - {bash: git read-tree -u -m HEAD, effects: []}
    - {bash: git checkout-index -af --prefix=out/, effects: []}
    - {bash: git reset --soft HEAD~, effects: []}
    - {bash: git commit -m 'git push', effects: [runs, writes]}
    - {bash: "git show HEAD:.env", effects: [reads, reveals]}
    - {bash: git --no-pager log push, effects: []}

- name: hub
  commands:
    - {match: delete, effect: destroys, what: hosted data}
    - {match: api, effect: destroys, handler: requests.of_api_client, options: {valued: -X -f -F -H --method}}
    - {match: pr merge, effect: publishes, what: merge}
    - {match: push|reset|clean|checkout|restore|stash|branch|commit, effect: runs, handler: git.through_hub}
  examples: [{bash: hub delete acme/shop, effects: [destroys]}, {bash: hub reset --hard, effects: [runs, destroys]}]

- name: [pre-commit, pre_commit, prek, lefthook, husky, hk, overcommit]
  commands:
    - {match: [uninstall, --uninstall], effect: writes, what: git hooks, how: deletes}
    - {match: [install|init, "!?* !--uninstall"], effect: writes, what: git hooks, how: creates}
  examples: [{bash: lefthook uninstall, effects: [writes]}, {bash: pre-commit run -a, effects: []}]
