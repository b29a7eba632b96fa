"""The general rule, for programs that have no pack and for packs with `holds_data`."""

from __future__ import annotations

from hookfw.programs.stores import effects_for, is_production
from hookfw.programs.verbs import meaning_of, meaning_of_option

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookfw.programs.command import Command
    from hookfw.programs.effects import Effect
    from hookfw.programs.matching import Match

_REHEARSALS = ("--check", "--plan", "--preview", "--simulate", "--noop", "--no-act", "-dry-run")
_ACTION_OPTIONS = ("--action", "--op", "--operation", "--command", "--cmd")
# The word after one of these options is no value, or is a value that says what to do.
_BEFORE_A_VERB = (
    *("-y", "--yes", "--force", "-v", "--verbose", "-q", "--quiet", "--debug", "--json", "--all"),
    *("--prod", "--production", "--live", *_ACTION_OPTIONS),
)
_DEEPEST, _DEEPEST_IF_UNKNOWN = 6, 3  # how many operands a subcommand may have
_MOST_WORDS = 40
# A program whose last operand is such a file edits it.
_DOCUMENTS = (".csv", ".tsv", ".xml", ".html", ".css", ".md", ".pdf", ".png", ".jpg", ".js", ".ts")
_INSTALLED = ("/usr/", "/opt/", "/snap/", "/nix/", "/.local/bin/", "node_modules/", "env/bin/")

_SCRIPTS = (".sh", ".py", ".js", ".ts", ".rb", ".pl")

# Programs without a pack that act only on this machine's software, or take any word as text.
_LOCAL_PROGRAMS = (
    # The shell's own, and those that look things up
    "[ [[ test cd pushd popd export unset local declare typeset readonly set alias unalias type"
    " hash return exit shift let true false : complete compgen getopts which whereis whatis man"
    " help info apropos tldr locate mdfind basename dirname realpath readlink expr seq yes sleep"
    " printenv pgrep ps lsof logger say notify-send open xdg-open code cursor subl fzf ast-grep sg"
    " sd semgrep comby ctags cscope tokei cloc eza exa lsd z zoxide autojump j history log warn"
    " error die fail usage gum figlet llm gemini aider opencode ollama"
    # Tests, builds and linters
    " pytest py.test unittest tox nox jest vitest mocha ava tap karma jasmine playwright cypress"
    " rspec cucumber behave phpunit pest bats ctest ginkgo gotestsum nextest k6 locust hurl newman"
    " cmake ninja meson bazel bazelisk buck2 sbt lein mill ant task mage invoke inv nx ng gulp"
    " grunt rush moon tsc vite webpack rollup esbuild terser swc babel parcel next nuxt astro expo"
    " tailwindcss postcss purgecss mypy pyright pylint flake8 shellcheck gcc g++ cc clang rustc"
    " javac swift xcodebuild flutter dart zig elixir ccache sccache molecule act hugo jekyll"
    " ember sails mike west ros2 lsblk"
    " mkdocs sphinx-build jupyter nbstripout pandoc magick convert ffmpeg exiftool qpdf"
    # Editing data and code, and pressing keys
    " mlr qsv xsv dasel xmlstarlet jscodeshift xdotool cliclick playwright-cli agent-browser"
    # Package and version managers
    " apt apt-get aptitude dpkg dnf yum rpm zypper pacman yay apk snap flatpak port choco scoop"
    " winget nix-env nix-store nix-collect-garbage opkg pkg emerge sdk jenv goenv nodenv tfenv"
    " rvm n trex rugby carthage conan vcpkg cabal luarocks cpanm pear pecl jspm bower"
    # Version control, and this machine's settings
    " hg svn jj sl bzr fossil p4 git-lfs git-filter-repo git-town stg dvc ar 7z 7za jar pijul"
    " defaults gsettings stow tmuxinator bd"
    " dconf xattr launchctl ip route ifconfig iptables ip6tables nft ufw tc brctl nmcli bridge"
    " update-alternatives watchman pm2 supervisorctl service journalctl zellij kind k3d ctr"
    " crictl ctlptl buildah simctl avdmanager sdkmanager emulator keytool mkcert ssh-add tput stty"
    " ucf ucfr deb-systemd-helper awslocal cdklocal tflocal samlocal localstack"
)


def effects(match: Match) -> list[Effect]:
    """Return what a command's verb says that it does."""
    command = match.command
    command.charge(100)
    if command.argv[-1] == "help" or any(option in command.argv for option in _REHEARSALS):
        return []
    if command.pack.holds_data and not command.launches:
        if command.pack.any_matches(command.pack.spares, command.arguments):
            return []
        return _by_verb(command, _subcommand(command)[:_DEEPEST])
    if _is_local(command):
        return []
    if script := _script_of(command):
        return _of_script(command, script)
    if "DELETE" in command.argv and "://" in "".join(command.argv):
        from hookfw.programs.handlers.requests import of_client

        return of_client(match)
    return _by_verb(command, _subcommand(command)[:_DEEPEST_IF_UNKNOWN])


def _by_verb(command: Command, subcommand: list[str]) -> list[Effect]:
    what = meaning_of(subcommand, command.pack.holds_data)
    what = what or _meaning_of_options(command, subcommand)
    return effects_for(command, what, " ".join(subcommand))


def _of_script(command: Command, script: str) -> list[Effect]:
    """Judge a script by its name and its words, which count only in production.

    Elsewhere it is most likely the program that is being written, or a step of its build.
    """
    if not is_production(command):
        return []
    name = script.rpartition("/")[2].partition(".")[0]
    words = [name, *_subcommand(command)[:_DEEPEST_IF_UNKNOWN]]
    return effects_for(command, meaning_of(words), script)


def _is_local(command: Command) -> bool:
    """Whether the program is known to be local, or is given a document to edit."""
    if f" {command.program} " in f" {_LOCAL_PROGRAMS} ":
        return True
    last = "".join(command.operands[-1:])
    return last.endswith(_DOCUMENTS) and "://" not in last and not command.launches


def _script_of(command: Command) -> str:
    """Return the script, module or program of the user's own that it runs, or ""."""
    if command.launches:
        return command.launches[0].file
    path, parent = command.argv[0], command.parent
    is_started_by_path = "/" in path and not any(folder in path for folder in _INSTALLED)
    is_module = parent and parent.pack.language and parent.has("-m")
    return path if is_started_by_path or is_module or path.endswith(_SCRIPTS) else ""


def _subcommand(command: Command) -> list[str]:
    """Return the operands that may be part of the subcommand: no option's value, path or text."""
    operands, doubtful = command.operands[:_MOST_WORDS], command.arguments.doubtful
    names: list[str] = []
    for at, word in enumerate(operands):
        option = doubtful.get(at)
        # In `--wait delete x`, the option is a flag. In `--name delete` and `-k delete a/b`, not.
        starts_it = not names and meaning_of([word]) and _is_word("".join(operands[at + 1 :][:1]))
        if option and option not in _BEFORE_A_VERB and not starts_it:
            continue
        if _is_word(word):
            names.append(word)
        elif names or " " in word:
            break
    return names


def _is_word(text: str) -> bool:
    return len(text) < 80 and text.replace("-", "").replace("_", "").replace(":", "").isalnum()


def _meaning_of_options(command: Command, subcommand: list[str]) -> str:
    for word in command.argv[1:_MOST_WORDS]:
        name, _, value = word.partition("=")
        if name in _ACTION_OPTIONS:
            return meaning_of([value])
        if name[:1] == "-" and (what := meaning_of_option(name, value, subcommand)):
            return what
    return ""
