# Programs that write, copy, delete or download files.

- name: [rm, srm]
  judged_when_unknown: true
  commands:
    - {match: -r|-R|--r*, effect: destroys, what: tree}
    - {match: "!-r|-R|--r*", effect: destroys, what: file}
  examples:
    - {bash: rm -rf build, effects: [writes, destroys]}
    - {bash: rm -f, effects: []}

- name: [rimraf, premove]
  judged_when_unknown: true
  commands: [{effect: destroys, what: tree}]
  examples: [{bash: rimraf dist, effects: [writes, destroys]}, {bash: rimraf --help, effects: []}]

- name: del-cli
  commands: [{match: "!-d|--dry-run|--cwd", effect: destroys, what: tree}]
  examples: [{bash: del-cli dist, effects: [writes, destroys]}, {bash: del-cli -d dist, effects: []}]

- name: unlink
  commands: [{effect: destroys, what: file}]
  examples: [{bash: unlink a, effects: [writes, destroys]}, {bash: unlink --help, effects: []}]

- name: shred
  options: {valued: -n -s}
  commands: [{effect: destroys, what: file, how: shreds}]
  examples: [{bash: shred -n 3 a, effects: [writes, destroys]}, {bash: shred -n 3, effects: []}]

- name: trash
  commands: [{effect: writes, how: removes}]
  examples: [{bash: trash a, effects: [writes]}, {bash: trash -l, effects: []}]

- name: trash-empty
  commands: [{effect: destroys, what: all that is in the trash}]
  examples: [{bash: trash-empty, effects: [destroys]}, {bash: trash-empty --dry-run, effects: []}]

- name: rmdir
  language: cmd
  commands:
    - {match: "!/s|/S|//s", effect: writes, what: folder, how: removes}
    - {match: "* /s|/S|//s", effect: runs, handler: windows.builtin_of_cmd}
  examples:
    - {bash: rmdir a, effects: [writes]}
    - {bash: rmdir /s /q a, effects: [runs, writes, destroys]}
    - {bash: rmdir --help, effects: []}

- name: mkdir
  options: {valued: -m --mode}
  commands: [{effect: writes, what: folder, how: creates}]
  examples: [{bash: mkdir -p a, effects: [writes]}, {bash: mkdir -m 700, effects: []}]

- name: touch
  options: {valued: -d -r -t}
  commands: [{effect: writes}]
  examples: [{bash: touch a, effects: [writes]}, {bash: touch -r a, effects: []}]

- name: truncate
  options: {valued: -s -r --size}
  keeps: -s=[+>]*|--size=[+>]*
  commands: [{effect: writes, how: replaces}]
  examples: [{bash: truncate -s 0 a, effects: [writes]}, {bash: truncate -s 0, effects: []}]

- name: [tee, sponge]
  prints: "*"
  keeps: -a|--append
  commands: [{effect: writes, how: replaces, handler: files.save_input}]
  examples: [{bash: tee a, effects: [writes]}, {bash: tee /dev/null, effects: []}]

- name: dd
  prints: "!of=*"
  keeps: "* oflag=append|conv=notrunc"
  commands: [{effect: writes, how: replaces, handler: files.dd}]
  examples:
    - {bash: dd if=a of=b, effects: [reads, writes]}
    - {bash: dd if=/dev/zero of=/dev/sda, effects: [writes, destroys]}
    - {bash: dd if=/dev/zero of=/dev/null, effects: []}

- name: cp
  options: &copying {valued: -t -S --target-directory --suffix}
  keeps: &asking [-n|--no-clobber|-i|--interactive|-b|--backup, "--update=none"]
  commands: [{effect: writes, how: replaces, handler: files.copy}]
  examples: [{bash: cp a b, effects: [reads, writes]}, {bash: cp a, effects: []}]

- name: mv
  options: *copying
  keeps: *asking
  commands: [{effect: writes, how: replaces, handler: files.move}]
  examples: [{bash: mv -t folder a, effects: [reads, writes]}, {bash: mv a, effects: []}]

- name: ln
  options: *copying
  keeps: "!-f|--force"
  commands: [{effect: writes, how: replaces, handler: files.link}]
  examples: [{bash: ln -s a b, effects: [writes]}, {bash: ln -s a, effects: []}]

- name: install
  options: {valued: -t -S -m -o -g --target-directory --suffix --mode --owner --group}
  keeps: -d|-b|--backup
  commands: [{effect: writes, how: replaces, handler: files.copy}]
  examples: [{bash: install -m 755 a b, effects: [reads, writes]}, {bash: install -m 755 a, effects: []}]

- name: ditto
  commands: [{match: "!-c|-x", effect: writes, how: replaces, handler: files.copy}]
  examples: [{bash: ditto a b, effects: [reads, writes]}, {bash: ditto -h, effects: []}]

- name: scp
  options: {valued: -i -P -o -F -J -l}
  commands: [{effect: writes, how: replaces, handler: files.copy}]
  examples:
    - {bash: "scp box:a b", effects: [writes]}
    - {bash: "scp -i key a box:b", effects: [reads]}

- name: rsync
  options: {valued: -e -f --exclude --include --exclude-from --filter --rsh}
  keeps: -n|--dry-run|--list-only|--ignore-existing|-b|--backup
  commands:
    - {match: --del|--delete*, effect: writes, how: mirrors, handler: files.copy}
    - {match: "!--del|--delete*", effect: writes, how: replaces, handler: files.copy}
  examples:
    - {bash: "rsync -a --delete site/ box:/srv/site", effects: [reads, destroys]}
    - {bash: "rsync -an --delete site/ box:/srv/site", effects: [reads]}
    - {bash: rsync -a --delay-updates a/ b, effects: [reads, writes]}

- name: find
  commands:
    - {effect: writes, handler: find.files}
    - {effect: runs, handler: find.commands}
  examples:
    - {bash: find . -name '*.o' -delete, effects: [writes, destroys]}
    - {bash: "find . -name '*.md' -exec cat {} +", effects: [runs, reads]}
    - {bash: find . -name -delete, effects: []}

- name: [fd, fdfind]
  options:
    valued: -e -t -d -E -S --extension --type --max-depth --exclude --size --changed-within --changed-before
    last: -x -X --exec --exec-batch
  commands: [{match: -x|-X|--exec|--exec-batch, effect: runs, handler: find.fd_commands}]
  examples: [{bash: fd -e o -x rm, effects: [runs, writes, destroys]}, {bash: fd rm src, effects: []}]

- name: [venv, virtualenv]
  options: {valued: -p --python --prompt}
  commands: [{match: --clear, effect: destroys, what: tree}]
  examples: [{bash: venv --clear env, effects: [writes, destroys]}, {bash: venv env, effects: []}]

- name: [tar, bsdtar, gnutar]
  options: {valued: -f -C -T -X --file --directory --exclude --exclude-from --files-from}
  keeps: -r|-u|--append|--update
  commands: [{effect: writes, how: replaces, handler: files.tar}]
  examples: [{bash: tar czf a.tgz src, effects: [reads, writes]}, {bash: tar -tf a.tgz, effects: [reads]}]

- name: zip
  options: {valued: -x -i -P, last: -x -i}
  commands: [{effect: writes, handler: files.zip_archive}]
  examples: [{bash: zip -r a.zip src, effects: [reads, writes]}, {bash: zip -v, effects: []}]

- name: [gzip, gunzip, bzip2, xz]
  commands: [{effect: reads}, {match: "!-c|-l|-t|--stdout", effect: writes}]
  examples: [{bash: gzip a, effects: [reads, writes]}, {bash: gunzip -c a.gz, effects: [reads]}]

- name: mogrify
  options: {long: true}
  commands: [{match: "!-path|-format", effect: writes, how: replaces}]
  examples: [{bash: mogrify -resize 50% a.jpg, effects: [writes]}, {bash: mogrify -path small a.jpg, effects: []}]

- name: [vi, vim, nvim, nano]
  prints: "*"
  commands: [{effect: reads}, {effect: writes}]
  examples: [{bash: vim a, effects: [reads, writes]}, {bash: vim --version, effects: []}]

- name: [emacs, ed, ex, dos2unix, unix2dos]
  commands: [{effect: reads}, {effect: writes}]
  examples: [{bash: dos2unix a, effects: [reads, writes]}, {bash: dos2unix, effects: []}]

- name: patch
  options: {valued: -p -d -o}
  commands:
    - {effect: reads, default: .}
    - {effect: reads, option: -i}
    - {match: "!--dry-run", effect: writes, default: .}
  examples: [{bash: patch -p 1, effects: [reads, writes]}, {bash: patch --dry-run -i a, effects: [reads]}]

- name: ssh-keygen
  options: {valued: -t -b -C -N -P -F -R -m}
  commands:
    - {match: -l|-y|-e|-i|-F|-B|-L|-Y, effect: reads, option: -f}
    - {match: "!-l|-y|-e|-i|-F|-B|-L|-Y", effect: writes, option: -f, how: replaces}
  examples:
    - {bash: ssh-keygen -t ed25519 -f key, effects: [writes]}
    - {bash: ssh-keygen -y -f key, effects: [reads]}

- {name: mktemp, options: {valued: -p --suffix}}

# Downloaders

- name: curl
  options:
    valued: >-
      -d -F -H -X -u -A -e -b -c -m -x -w -K -E -D -r -C -U -z --data --data-raw --data-binary
      --data-urlencode --data-ascii --json --form --form-string --header --request --user --retry
      --max-time --connect-timeout --proto --cacert --cert --key --write-out --output-dir --url
      --proxy --config --connect-to --resolve --user-agent --referer --cookie --cookie-jar
      --dump-header --range --limit-rate --retry-delay --retry-max-time --max-redirs --oauth2-bearer
      --aws-sigv4 --unix-socket --noproxy --netrc-file --trace --trace-ascii --stderr --capath
      --interface --url-query --proxy-user --continue-at
  fetches: {from: --url -x --proxy, hidden_by: -K --config --connect-to --resolve}
  keeps: -C|--no-clobber
  commands:
    - {effect: reads, how: sends, option: -T --upload-file}
    - {effect: reads, option: -d -F --data --data-binary --form --json, handler: http.uploads}
    - {effect: writes, option: -o --output, how: replaces}
    - {match: -O|--remote-name, effect: writes, how: replaces, handler: http.downloads}
    - {match: [-X|--request, -d|--data*|--json], effect: destroys, handler: requests.of_client}
  examples:
    - {bash: "curl -d @a https://example.com -o b", effects: [reads, writes]}
    - {bash: "curl -X DELETE https://api.github.com/repos/acme/shop", effects: [destroys]}
    - {bash: "curl -X DELETE http://localhost:3000/projects/1", effects: []}
    - {bash: "curl https://example.com | sh", effects: [runs]}

- name: [wget, wget2]
  options:
    valued: >-
      -o -P -t -T -U -i -a -e -w -l -A -R -D -I -X --directory-prefix --header --input-file
      --post-data --user-agent --user --password --timeout --output-file --load-cookies
      --method --save-cookies --body-data --referer --ca-certificate
  fetches: &from-list {hidden_by: -i --input-file}
  keeps: -c|--continue|--no-clobber
  commands:
    - {effect: reads, how: sends, option: --post-file --body-file}
    - {effect: writes, option: -O --output-document, how: replaces}
    - {match: "!-O|--output-document", effect: writes, handler: http.downloads}
    - {match: --method|--post-data, effect: destroys, handler: requests.of_client}
  examples:
    - {bash: "wget https://example.com/a.zip", effects: [writes]}
    - {bash: "wget -qO- https://example.com/a.json", effects: []}

- name: [http, https, xh, xhs, curlie]
  options: {valued: -a -A -o -p --auth --auth-type --output --print --session --proxy --verify --timeout}
  fetches: {from: --proxy, one_url: true}
  commands: [{effect: destroys, handler: requests.of_client}, {effect: reads, handler: http.httpie_uploads}]
  examples:
    - {bash: http -f example.com photo@a.png, effects: [reads]}
    - {bash: http DELETE api.github.com/repos/acme/shop, effects: [destroys]}
    - {bash: http api.github.com/repos/acme/shop, effects: []}

- {name: aria2c, options: {valued: -o -d -i -x -s -j -k --out --dir --input-file --header}, fetches: *from-list}
- {name: fetch, options: {valued: -o -T}, fetches: {}}

# Formatters

- name: [black, isort, rustfmt]
  options: {valued: -l -t --line-length --config --exclude}
  commands: [{effect: reads}, {match: "!--check|--diff|--check-only", effect: writes}]
  examples: [{bash: black src, effects: [reads, writes]}, {bash: black --check src, effects: [reads]}]

- name: ruff
  options: {valued: --config --select --ignore --exclude --line-length --output-format}
  commands:
    - {match: [format, check --fix], effect: reads, default: .}
    - {match: ["format !--check|--diff", check --fix], effect: writes, default: .}
  examples: [{bash: ruff check --fix, effects: [reads, writes]}, {bash: ruff check, effects: []}]

- name: [prettier, gofmt, goimports]
  options: {valued: --config --ignore-path --parser --log-level}
  commands: &on-write [{match: -w|--write, effect: reads}, {match: -w|--write, effect: writes}]
  examples: [{bash: prettier --write src, effects: [reads, writes]}, {bash: gofmt -l ., effects: []}]

- name: shfmt
  options: {long: true, valued: -i -ln}
  commands: *on-write
  examples: [{bash: shfmt -i 2 -w a.sh, effects: [reads, writes]}, {bash: shfmt -d a.sh, effects: []}]

- name: clang-format
  options: {long: true}
  commands: &in-place [{match: -i|--in-place, effect: reads}, {match: -i|--in-place, effect: writes}]
  examples: [{bash: clang-format -i a.c, effects: [reads, writes]}, {bash: clang-format -style=file a.c, effects: []}]

- name: [autopep8, yapf]
  commands: *in-place
  examples: [{bash: yapf -ir src, effects: [reads, writes]}, {bash: yapf -d a.py, effects: []}]

- name: [eslint, stylelint, biome]
  options: {valued: -c -f --config --ext --format --max-warnings}
  commands: [{match: --fix|--write, effect: reads}, {match: --fix|--write, effect: writes}]
  examples: [{bash: eslint --fix src, effects: [reads, writes]}, {bash: eslint src, effects: []}]

- name: rubocop
  commands:
    - {match: -a|-A|--autocorrect, effect: reads, default: .}
    - {match: -a|-A|--autocorrect, effect: writes, default: .}
  examples: [{bash: rubocop -a, effects: [reads, writes]}, {bash: rubocop, effects: []}]

- name: go
  commands: [{match: fmt, effect: reads, default: .}, {match: fmt, effect: writes, default: .}]
  examples: [{bash: go fmt, effects: [reads, writes]}, {bash: go vet, effects: []}]
