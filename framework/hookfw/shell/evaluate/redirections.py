"""Where one command's input comes from and its output goes."""

from hookfw.shell.command import Command
from hookfw.shell.evaluate.running import CommandRecorder
from hookfw.shell.limits import ARGUMENT, FOLDER
from hookfw.shell.syntax.tree import Redirect
from hookfw.shell.values import NOTHING, UNKNOWN, Stream, Value, Write, derived, joined


class Redirections:
    def __init__(self, redirects: list[Redirect], stdin: Stream, recorder: CommandRecorder) -> None:
        self.stdin = stdin
        self.reads: list[str] = []
        self.writes: list[Write] = []
        self._stdout: list[Write] | None = None  # None while it still goes down the pipe
        self._recorder = recorder
        for redirect in redirects:
            self._add(redirect)

    def finish(self, command: Command, output: Stream) -> Stream:
        """Record the files on the command. Returns what is left of its output."""
        command._redirected_reads, command._redirected_writes = self.reads, self.writes
        self._recorder.last_redirected = output
        for write in self._stdout or ():
            write.content = output.text if output.text is None else str(output.text)
            self._recorder.saved[write.path] = output
        if self._stdout is None:
            return output
        for source in output.sources:
            source._is_captured = True
        return NOTHING

    def _add(self, redirect: Redirect) -> None:
        recorder, operator = self._recorder, redirect.operator
        if operator.startswith("<<"):
            recorder.limits.charge(ARGUMENT)
            text = recorder.text(redirect.target)
            text = derived(text + "\n", text) if operator == "<<<" else text
            self._feed(redirect, Stream(text, getattr(text, "sources", ())))
            return
        target = joined(recorder.arguments([redirect.target])[:1])
        if operator.endswith("&") and (target == "-" or target.rstrip("-").isdigit()):
            return
        recorder.limits.charge(2 * ARGUMENT + FOLDER * target.count("/"))
        paths = recorder.disk.files(recorder.state.cwd, target)
        if operator.startswith("<"):
            self.reads += paths
            stream = target.stream if isinstance(target, Value) else None
            self._feed(redirect, stream or recorder.saved_in(paths) or UNKNOWN)
        if ">" in operator:
            writes = [Write(path) for path in paths]
            for write in writes:
                write.appended = operator in (">>", "&>>", "<>")
            self.writes += writes
            if redirect.descriptor in ("", "1") and operator != "<>" and target[:2] != ">(":
                self._stdout = writes

    def _feed(self, redirect: Redirect, stream: Stream) -> None:
        if redirect.descriptor in ("", "0"):
            self.stdin = stream
