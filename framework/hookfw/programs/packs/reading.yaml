# Programs that read files. docs/programs.md describes the keys.

- name: [cat, more, most, zcat, comm, rev, fmt, expand, pr, sdiff, colordiff, view, pygmentize]
  prints: "*"
  commands: [{effect: reads}]
  examples:
    - {bash: cat a b, effects: [reads]}
    - {bash: cat .env, effects: [reads, reveals]}
    - {bash: cat -, effects: []}

- name: >-
    wc cmp zless bzcat xzcat zstdcat zmore diff3 vimdiff unexpand tsort glow cksum md5 md5sum b2sum
    sha1sum sha224sum sha384sum
  commands: [{effect: reads}]
  examples:
    - {bash: wc -l .env, effects: [reads]}
    - {bash: wc -l, effects: []}

- name: [sha256sum, sha512sum, shasum]
  options: {valued: -a}
  commands:
    - {effect: reads}
    - {match: -c|--check, effect: reads, what: signature}
  examples:
    - {bash: shasum -a 256 -c, effects: [reads]}
    - {bash: shasum -a 256, effects: []}

- name: head
  options: {valued: -n -c --lines --bytes}
  prints: "*"
  commands: [{effect: reads}]
  examples: [{bash: head -n 3 a, effects: [reads]}, {bash: head -n 3, effects: []}]

- name: tail
  options: {valued: -n -c -s --lines --bytes --pid}
  prints: "*"
  commands: [{effect: reads}]
  examples: [{bash: tail -f a, effects: [reads]}, {bash: tail -n 3, effects: []}]

- name: less
  options: {valued: -p -x -o}
  prints: "*"
  commands: [{effect: reads}]
  examples: [{bash: less a, effects: [reads]}, {bash: less -p word, effects: []}]

- name: [bat, batcat]
  options: {valued: -l -r -H --language --line-range --style --theme}
  prints: "*"
  commands: [{effect: reads}]
  examples: [{bash: bat a, effects: [reads]}, {bash: bat -l json, effects: []}]

- name: cut
  options: {valued: -b -c -d -f --bytes --characters --delimiter --fields --output-delimiter}
  prints: "*"
  commands: [{effect: reads}]
  examples: [{bash: cut -d = -f 1 a, effects: [reads]}, {bash: cut -d = -f 1, effects: []}]

- name: paste
  options: {valued: -d --delimiters}
  prints: "*"
  commands: [{effect: reads}]
  examples: [{bash: paste a b, effects: [reads]}, {bash: paste -s -d +, effects: []}]

- name: join
  options: {valued: -t -1 -2 -j -a -v -e -o}
  prints: "*"
  commands: [{effect: reads}]
  examples: [{bash: join a b, effects: [reads]}, {bash: join -1 2 - -, effects: []}]

- name: column
  options: {valued: -s -c -o -N}
  prints: "*"
  commands: [{effect: reads}]
  examples: [{bash: column -t a, effects: [reads]}, {bash: column -t -s =, effects: []}]

- name: nl
  options: {valued: -b -s -w -n -v -i}
  prints: "*"
  commands: [{effect: reads}]
  examples: [{bash: nl a, effects: [reads]}, {bash: nl -b a, effects: []}]

- name: tac
  options: {valued: -s}
  prints: "*"
  commands: [{effect: reads}]
  examples: [{bash: tac -r a, effects: [reads]}, {bash: tac -s a, effects: []}]

- name: fold
  options: {valued: -w}
  prints: "*"
  commands: [{effect: reads}]
  examples: [{bash: fold -s a, effects: [reads]}, {bash: fold -w 80, effects: []}]

- name: od
  options: {valued: -A -t -N -j}
  prints: "*"
  commands: [{effect: reads}]
  examples: [{bash: od -c a, effects: [reads]}, {bash: od -t x1, effects: []}]

- name: [hexdump, strings]
  options: {valued: -n -s -t -e}
  prints: "*"
  commands: [{effect: reads}]
  examples: [{bash: hexdump -C a, effects: [reads]}, {bash: strings -n 8, effects: []}]

- name: diff
  options: {valued: -x -X -I -U -C -W -L --exclude --label}
  prints: "!-q|--brief"
  commands: [{effect: reads}]
  examples:
    - {bash: diff .env .env.example, effects: [reads, reveals]}
    - {bash: diff -q .env .env.example, effects: [reads]}

- name: [sort, shuf]
  options:
    valued: -k -t -S -T --key --field-separator
    abbreviated: --output --compress-program
  prints: "*"
  commands:
    - {effect: reads}
    - {effect: writes, option: -o --output, how: replaces}
  examples:
    - {bash: sort -k 2 -o b a, effects: [reads, writes]}
    - {bash: sort -k 2, effects: []}

- name: base64
  options: {valued: -w -b}
  prints: "!-o|--output"
  commands: [{effect: reads}, {effect: writes, option: -o --output}]
  examples:
    - {bash: base64 -i .env -o b, effects: [reads, writes]}
    - {bash: base64 -w 0, effects: []}

- name: iconv
  options: {valued: -f -t}
  prints: "*"
  commands: [{effect: reads}, {effect: writes, option: -o --output}]
  examples:
    - {bash: iconv -t ascii a -o b, effects: [reads, writes]}
    - {bash: iconv -f latin1 -t utf8, effects: []}

- name: uniq
  options: {valued: -f -s -w}
  prints: "*"
  commands: &filter
    - {effect: reads, count: 1}
    - {effect: writes, after_operands: 1, count: 1}
  examples: [{bash: uniq a b, effects: [reads, writes]}, {bash: uniq -f 1 a, effects: [reads]}]

- name: xxd
  options: {valued: -c -g -l -s}
  prints: "*"
  commands: *filter
  examples: [{bash: xxd -r a b, effects: [reads, writes]}, {bash: xxd -l 16, effects: []}]

- name: json.tool
  prints: "*"
  commands: *filter
  examples: [{bash: json.tool a b, effects: [reads, writes]}, {bash: json.tool, effects: []}]

- name: split
  options: {valued: -l -b -n -a -C}
  commands: [{effect: reads, count: 1}]
  examples: [{bash: split -l 10 a, effects: [reads]}, {bash: split -l 10 - part, effects: []}]

- name: unzip
  commands: [{effect: reads, count: 1}]
  examples: [{bash: unzip a.zip, effects: [reads]}, {bash: unzip -v, effects: []}]

- name: [grep, egrep, fgrep, zgrep, bzgrep, xzgrep, zstdgrep, zegrep, ggrep]
  options:
    valued: >-
      -e -m -A -B -C -d -D --regexp --max-count --after-context --before-context --context --exclude
      --exclude-dir --exclude-from --label
  prints: &matching-lines >-
    !-q|-c|-l|-L|--quiet|--silent|--count|--files|--files-with-matches|--files-without-match
  commands:
    - match: -r|-R|--recursive
      effect: reads
      script: -e -f --regexp --file
      default: .
      narrowed_by: --include
    - {match: "!-r|-R|--recursive", effect: reads, script: -e -f --regexp --file, narrowed_by: --include}
    - {effect: reads, option: -f --file}
  examples:
    - {bash: grep -r word, effects: [reads]}
    - {bash: grep -c KEY .env, effects: [reads]}
    - {bash: grep -e KEY .env, effects: [reads, reveals]}
    - {bash: grep .env, effects: []}

- name: rg
  options:
    valued: >-
      -e -t -T -m -A -B -C -j -M -r -E -d --regexp --iglob --type --type-not --type-add --max-count
      --after-context --before-context --context --max-depth --replace --sort --sortr --color --pre
      --ignore-file --max-columns --max-filesize
  prints: *matching-lines
  commands:
    - {effect: reads, script: -e -f --regexp --file --files, default: ., narrowed_by: -g --glob}
    - {effect: reads, option: -f --file}
  examples:
    - {bash: rg KEY -g .env, effects: [reads, reveals]}
    - {bash: rg .env, effects: [reads]}

- name: [ag, ack]
  options: {valued: -A -B -C -G -g -m --ignore --ignore-dir --depth}
  prints: *matching-lines
  commands: [{effect: reads, script: -g, default: .}]
  examples: [{bash: ag KEY .env, effects: [reads, reveals]}, {bash: ag .env, effects: [reads]}]

- name: jq
  options: {valued: -L --indent, pairs: --arg --argjson --slurpfile --rawfile}
  prints: "*"
  commands:
    - {effect: reads, script: -f --from-file}
    - {effect: reads, option: -f --from-file}
  examples: [{bash: jq .name a.json, effects: [reads]}, {bash: jq --arg a b .name, effects: []}]

- name: yq
  options: {valued: -o -p -I --output-format --input-format --indent --from-file}
  prints: "*"
  commands:
    - {match: eval, effect: reads, script: --from-file}
    - {match: eval -i|--inplace, effect: writes, script: --from-file}
    - {match: "!eval", effect: reads, script: --from-file}
    - {match: "!eval -i|--inplace", effect: writes, script: --from-file}
  examples:
    - {bash: yq eval -i .a=1 a.yaml, effects: [reads, writes]}
    - {bash: yq eval .a, effects: []}

- name: [sed, gsed]
  options: {valued: -e -l --expression, attached: -i -I, abbreviated: --in-place --expression --file}
  prints: "!-i|-I|--in-place"
  commands:
    - {match: "!-i|-I", effect: reads, script: -e -f --expression --file}
    - {match: -i|-I, effect: reads, script: -e -f --expression --file, handler: files.sed}
    - {effect: reads, option: -f --file}
    - {match: ["*e*", -e|--expression], effect: runs, handler: files.sed_commands}
    - {match: -i|-I|--in-place, effect: writes, script: -e -f --expression --file, handler: files.sed}
  examples:
    - {bash: sed -i '' s/a/b/ a, effects: [reads, writes]}
    - {bash: sed -n 1p a, effects: [reads]}
    - {bash: sed s/a/b/, effects: []}
    - {bash: sed '1e cat a', effects: [runs, reads]}
    - {bash: sed -e 's/.*/rm &/ge', effects: [runs, writes, destroys]}
    - {bash: sed 's/a;e b/e/; /e/d', effects: []}

- name: [awk, gawk, mawk, nawk]
  options:
    valued: -F -v -e -i --field-separator --assign --source --include
    abbreviated: --file --source --include --load --exec
  prints: "*"
  commands:
    - {effect: reads, script: -f -e --file --source, handler: files.awk}
    - {effect: reads, option: -f --file}
    - {match: -i, effect: writes, script: -f -e --file --source}
    - {match: "!-f|--file", effect: runs, handler: files.awk_commands}
  examples:
    - {bash: "awk 'BEGIN { system(\"rm a\") }'", effects: [runs, writes, destroys]}
    - {bash: "awk '{ print \"system(a)\" }'", effects: []}
    - {bash: awk -i inplace 1 a, effects: [reads, writes]}
    - {bash: awk 1 width=3, effects: []}

- name: openssl
  options: {long: true}
  prints: ["rsa|pkey|ec|pkcs8|base64 !-noout|-pubout|-out", rsa|pkey|ec|pkcs8|base64 -text]
  commands:
    - {effect: reads, option: -in -key}
    - {effect: writes, option: -out -keyout}
  examples:
    - {bash: openssl rsa -in id_rsa, effects: [reads, reveals]}
    - {bash: openssl rsa -in id_rsa -pubout, effects: [reads]}

- name: tree
  options: {valued: -L -I -P}
  commands: [{effect: writes, option: -o}]
  examples: [{bash: tree -o a, effects: [writes]}, {bash: tree -L 2 src, effects: []}]

# These name no file that they read, but pass on what they are given.
- {name: [echo, printf, tr, plutil], prints: "*"}

- {name: ls, options: {valued: -I -w --ignore}}
- {name: du, options: {valued: -d -B -t --max-depth --exclude}}
- {name: stat, options: {valued: -c --format --printf}}
- {name: file, options: {abbreviated: --compile}}
- {name: date, options: {valued: -d -r -s -f --date --set, attached: -I, abbreviated: --set}}
