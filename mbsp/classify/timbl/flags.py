"""TiMBL's command line: which flags exist, and their values as typed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self, TypeVar

from mbsp.errors import SettingsError

Choice = TypeVar("Choice")
Warn = Callable[[str], None]

SERVER_FLAGS = ("-C", "--host", "--daemonize")
WITH_VALUE = frozenset(
    "-a -b -B -c -d -e -f -F -i -I -k -l -L -m -M -n -N -o -O -p -P -q -R -t -T -w -W".split()
    + "--Beam --clones --limit --occurrences --Treeorder -S".split()
).union(SERVER_FLAGS)
WITH_OPTIONAL_VALUE = frozenset("-G -s --sloppy".split())
SWITCHES = frozenset("+x -x +% -% +D -D +H -H -h -V --version --Diversify --timbl-formulas".split())
LACKING = {
    "-X": "an XML dump of the instance base",
    "-u": "reading value-class probabilities",
    "-U": "writing value-class probabilities",
    "--matrixin": "reading value difference matrices",
    "--matrixout": "writing value difference matrices",
    "--config": "a server's configuration file",
    "--pidfile": "a server's process id file",
    "--logfile": "a server's log file",
    "--protocol": "timblserver's HTTP and JSON protocols",
}
WITHOUT_EFFECT = {"-c": "TiMBL's cache of value distances", "+H": "TiMBL's own file format"}
WITHOUT_EFFECT["-H"] = WITHOUT_EFFECT["+H"]
VERBOSITIES = "s o f e as cm cs cf di db md k n".split()
IMPLIED = {"cm": "as", "cs": "as", "k": "db"}


@dataclass(frozen=True)
class Flags:
    values: Mapping[str, str] = field(default_factory=dict)
    verbosity: frozenset[str] = frozenset({"f"})

    def updated(self, arguments: Sequence[str], warn: Warn) -> Self:
        """These flags, overruled by a command line."""
        given: dict[str, str] = {}
        verbosity = set(self.verbosity)
        for flag, value in _pairs(arguments):
            if flag in ("+v", "-v"):
                levels = _levels(flag, value)
                verbosity = verbosity | levels if flag == "+v" else verbosity - levels
            elif given.setdefault(flag, value) != value:
                warn(f"{flag} is given twice. As in TiMBL, the first counts: {given[flag]}.")
            elif flag in WITHOUT_EFFECT:
                warn(f"{flag} has no effect here: it tunes {WITHOUT_EFFECT[flag]}.")
        verbosity |= {IMPLIED[level] for level in verbosity & IMPLIED.keys()}
        switched_off = {f"+{flag[1:]}" for flag in given if flag in SWITCHES and flag.startswith("-")}
        kept = {flag: value for flag, value in self.values.items() if flag not in switched_off}
        return type(self)(kept | given, frozenset(verbosity))

    def __contains__(self, flag: str) -> bool:
        return flag in self.values

    def get(self, flag: str, default: str = "") -> str:
        return self.values.get(flag, default)

    def integer(self, flag: str, default: int = 0, least: int = 1) -> int:
        if flag not in self:
            return default
        text = self.values[flag]
        if not (text.isdecimal() and len(text) < 11 and least <= int(text) < 2**31):
            raise SettingsError(f"{flag} needs a whole number of at least {least}, not {text!r}.")
        return int(text)

    def choice(self, flag: str, choices: Mapping[str, Choice], default: Choice) -> Choice:
        return choose(flag, self.values[flag], choices) if flag in self else default


def choose(flag: str, text: str, choices: Mapping[str, Choice]) -> Choice:
    """Look up a value in any letter case."""
    for name, choice in choices.items():
        if name.lower() == text.lower():
            return choice
    raise SettingsError(f"{flag} does not take {text!r}. Choose from: {', '.join(filter(None, choices))}.")


def _pairs(arguments: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Yield each flag with its value, which may be attached or be the next argument."""
    rest = list(reversed(arguments))
    while rest:
        argument = rest.pop()
        if argument.startswith("--") or argument.startswith("-sloppy"):
            name, _, value = argument.lstrip("-").partition("=")
            flag = f"--{name}"
        elif argument[:1] in ("-", "+"):
            flag, value = argument[:2], argument[2:].strip()
            if f"-{flag[1:]}" in WITH_VALUE | WITH_OPTIONAL_VALUE:  # TiMBL takes either sign for these.
                flag = f"-{flag[1:]}"
        else:
            raise SettingsError(f"{argument!r} follows no flag. Name the files with -f and -t.")
        if flag in LACKING:
            raise SettingsError(f"{flag} ({LACKING[flag]}) is not supported.")
        if flag in WITH_VALUE or flag in ("+v", "-v"):
            if not value and not rest:
                raise SettingsError(f"{flag} needs a value.")
            value = value or rest.pop()
        elif flag in WITH_OPTIONAL_VALUE:
            if not value and rest and rest[-1][:1] not in ("-", "+"):
                value = rest.pop()
        elif flag not in SWITCHES or value:
            raise SettingsError(f"{argument} is not a known flag. See mbsp timbl --help.")
        yield flag, value


def _levels(flag: str, text: str) -> set[str]:
    levels = set(text.lower().removeprefix("+").split("+"))
    if unknown := levels - set(VERBOSITIES):
        raise SettingsError(f"{flag} {min(unknown)} is not supported. Choose from: {', '.join(VERBOSITIES)}.")
    return levels
