"""What each program, or `program subcommand`, does with the files that it is given."""


class Usage:
    """`role` is what it does with its operands. The rest are lists of options.

    script    the first operand is a pattern or a program, unless one of these supplies it
    here      with no operand it works on `.`, given one of these (or `always`)
    reads     these name a file to read
    writes    these name a file to write
    narrows   these name the files to read within the operands
    edits     with one of these, the operands are changed in place
    checks    with one of these, the operands are only read
    spares    with one of these, the operands are left alone
    """

    script = here = reads = writes = narrows = edits = checks = spares = ""

    def __init__(self, role: str, **options: str) -> None:
        self.role = role
        self.__dict__.update(options)


def _all(programs: str, usage: Usage) -> dict[str, Usage]:
    return dict.fromkeys(programs.split(), usage)


_CHECKS = "--check --diff --check-only"

USAGES = {
    **_all(
        "cat tac head tail less more most bat batcat nl wc cut paste join column comm cmp diff"
        " sdiff colordiff od hexdump strings rev fold fmt expand pr zcat zless bzcat xzcat md5sum"
        " sha1sum sha256sum sha512sum shasum cksum md5 view zstdcat zmore diff3 vimdiff b2sum"
        " sha224sum sha384sum unexpand tsort pygmentize glow",
        Usage("read"),
    ),
    **_all("sort shuf base64 iconv", Usage("read", writes="-o --output")),
    **_all("source split unzip", Usage("first")),
    **_all("uniq xxd json.tool", Usage("filter")),
    "grep": Usage(
        "read",
        script="-e -f --regexp --file",
        here="-r -R --recursive",
        reads="-f --file",
        narrows="--include",
    ),
    "rg": Usage(
        "read",
        script="-e -f --regexp --file --files",
        here="always",
        reads="-f --file",
        narrows="-g --glob",
    ),
    **_all("ag ack", Usage("read", script="-g", here="always")),
    "sed": Usage(
        "read", script="-e -f --expression --file", reads="-f --file", edits="-i --in-place"
    ),
    "awk": Usage("awk", script="-f -e --file --source", reads="-f --file", edits="-i"),
    "jq": Usage("read", script="-f --from-file", reads="-f --from-file"),
    "yq": Usage("read", script="--from-file", edits="-i --inplace"),
    "yq eval": Usage("read", script="--from-file", edits="-i --inplace"),
    **_all("perl ruby", Usage("none", script="-e -E", edits="-i", checks="-n -p")),
    **_all("xargs parallel", Usage("none", reads="-a --arg-file")),
    "openssl": Usage("none", reads="-in -key", writes="-out -keyout"),
    "ssh-keygen": Usage("keygen"),
    **_all("tee sponge", Usage("tee")),
    **_all("touch truncate mkdir shred", Usage("write")),
    **_all("rm rmdir unlink rimraf trash", Usage("delete")),
    **_all("cp mv ln install rsync scp", Usage("copy")),
    **_all("vi vim nvim nano emacs ed ex dos2unix unix2dos", Usage("edit")),
    **_all("gzip gunzip bzip2 xz", Usage("edit", checks="-c -l -t --stdout")),
    "patch": Usage("edit", here="always", reads="-i", checks="--dry-run"),
    **_all("tree time", Usage("none", writes="-o")),
    "dd": Usage("dd"),
    "find": Usage("find"),
    "tar": Usage("tar"),
    "zip": Usage("zip"),
    "curl": Usage("download", reads="-T --upload-file", writes="-o --output"),
    "wget": Usage("download", reads="--post-file", writes="-O --output-document"),
    # Formatters
    **_all("black isort rustfmt", Usage("edit", checks=_CHECKS)),
    **_all("prettier gofmt goimports shfmt", Usage("none", edits="-w --write")),
    **_all("clang-format autopep8 yapf", Usage("none", edits="-i --in-place")),
    **_all("eslint stylelint biome", Usage("none", edits="--fix --write")),
    "rubocop": Usage("none", here="always", edits="-a -A --autocorrect"),
    "ruff format": Usage("edit", here="always", checks=_CHECKS),
    "ruff check": Usage("none", here="always", edits="--fix"),
    "cargo fmt": Usage("edit", here="always", checks=_CHECKS),
    "go fmt": Usage("edit", here="always"),
    "terraform fmt": Usage("edit", here="always", checks="-check"),
    # Git
    "git checkout": Usage("git checkout"),
    "git restore": Usage("git restore"),
    "git rm": Usage("delete", spares="--cached -n --dry-run"),
    "git mv": Usage("copy"),
    "git show": Usage("git show", writes="--output"),
    "git diff": Usage("git show", spares="--stat --name-only --name-status", writes="--output"),
    "git log": Usage("none", writes="--output"),
    "git grep": Usage("read", script="-e -f", reads="-f"),
    "git blame": Usage("git show"),
}
