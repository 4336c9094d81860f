"""timblserver's line protocol: what one client's commands are answered with."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from mbsp.classify.timbl import summary
from mbsp.classify.timbl.flags import Flags
from mbsp.classify.timbl.formats import Block, Instances, trailer_of
from mbsp.classify.timbl.options import with_search_flags
from mbsp.classify.timbl.output import LineWriter
from mbsp.errors import InputError, MbspError, SettingsError
from mbsp.learn.knn.slices import in_slices
from mbsp.learn.memory import SEARCH_SETTINGS, Memory

GREETING = b"Welcome to the Timbl server.\n"
COMMANDS = (b"classify", b"set", b"query", b"base", b"exit")
# None of these names a file, or needs the instances to be learned again.
SETTABLE = ("-k", "-d", "-L", "-G", "-M", "--Beam", "+x", "-x")
_BY_PREFIX = {name[:end]: name for name in COMMANDS for end in range(1, len(name) + 1)}


def error(text: str) -> bytes:
    return b"ERROR { %s }\n" % text.encode(errors="replace")


class Conversation:
    """The settings that a client changes are its own."""

    def __init__(self, writer: LineWriter, flags: Flags) -> None:
        self.writer, self.flags, self.ended = writer, flags, False

    def replies(self, lines: Sequence[bytes]) -> Iterator[bytes]:
        """Instances that arrive together are classified together."""
        for command, group in groupby(map(_split, lines), lambda request: request[0]):
            if command == b"classify":
                yield from self._classify([rest for _, rest, _ in group])
                continue
            for _, rest, line in group:
                yield self._reply(command, rest, line)
                if self.ended:
                    return

    def _reply(self, command: bytes, rest: bytes, line: bytes) -> bytes:
        if command in (b"exit", b""):
            self.ended = True
            return b"OK Closing\n" if command else b""
        if command == b"set":
            return self._set(rest.decode(errors="replace"))
        if command == b"query":
            settings = summary.describe_settings(self.writer, self.flags)
            return "\n".join(["STATUS", *settings, "", "ENDSTATUS\n"]).encode()
        if command == b"base":
            return b"ERROR { Unknown basename: %s}\n" % rest
        if command.startswith(b"#"):
            return b"SKIP '%s'\n" % line
        return b"ERROR { Illegal instruction:'%s' in line:%s}\n" % (command, line)

    def _classify(self, lines: list[bytes]) -> Iterator[bytes]:
        writer, reader = self.writer, self.writer.learner.reader.extension()
        try:
            instances = reader.parse(Block(b"\n".join(lines)), trailer_of(self.flags, "test"))
            if len(instances) < len(lines):
                raise InputError("classify needs an instance.")
        except InputError as problem:
            if len(lines) == 1:
                yield error(str(problem))
            for line in lines if len(lines) > 1 else ():
                yield from self._classify([line])
            return

        def work(rows: slice) -> bytes:
            return writer.replies(writer.classify(reader, Instances(instances.ids[rows])))

        yield from in_slices(work, len(lines), 1, writer.width)

    def _set(self, text: str) -> bytes:
        learner, arguments = self.writer.learner, text.split()
        try:
            if refused := Flags().updated(arguments, lambda _: None).values.keys() - SETTABLE:
                raise SettingsError(f"set does not take {min(refused)}, only +v, -v, {', '.join(SETTABLE)}.")
            flags = self.flags.updated(arguments, lambda _: None)
            memory = learner.memory
            settings = with_search_flags(memory.settings, flags)
            if settings.mvdm_threshold == memory.settings.mvdm_threshold:
                memory = memory.with_settings(**{name: getattr(settings, name) for name in SEARCH_SETTINGS})
            else:
                memory = Memory(settings, memory.statistics, memory.rows, memory.class_counts)
            self.writer, self.flags = LineWriter(replace(learner, memory=memory), flags), flags
        except MbspError as problem:
            return error(str(problem))
        return b"OK\n"


def _split(line: bytes) -> tuple[bytes, bytes, bytes]:
    """The command, spelled out if it is one; what follows it; and the whole line."""
    line = line.strip()
    word, *rest = line.split(None, 1) or [b""]
    return _BY_PREFIX.get(word.lower(), word), rest[0] if rest else b"", line
