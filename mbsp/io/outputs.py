"""How mbsp knows its own parses, so that it replaces no other file and takes none of them for prose."""

from mbsp.io.files import FileKind

JOURNAL = ".mbsp-journal"  # lists the outputs in its folder

_NEW_DOCUMENT = rb"(?:# newdoc.*\r?\n)?"
_UNMISTAKABLE = (
    _NEW_DOCUMENT + rb"(?:[^\s/]+/){4}[^\s/]+/(?:O|[AP]\d[^\s/]*)/\S",  # slash
    _NEW_DOCUMENT + rb"WORD +TAG +CHUNK ",  # table
    rb'\{(?:"(?:file|id)": ?(?:"(?:[^"\\]|\\.)*"|[^,"]*), ?)*'
    rb'(?:"tokens":\[\{"text"|"subject":.*"predicate":)',  # JSON Lines of sentences or facts
    rb"(?:file,)?id,sentence,(?:text,start,end|type,verb|subject,verb),",  # CSV
    rb"<\?xml[^>]*>\s*<text>\s*<(?:sentence id=|/text>)",
    rb"<!DOCTYPE html>\s*<html[^>]*>\s*<head>\s*(?:<meta[^>]*>\s*)*<title>mbsp</title>",
)
# Other programs write these too.
_COMMON = {
    "brackets": rb"[^\0]*?(?:\[[A-Z][^\s\]]* | [.?!]\r?\n)",
    "conll": _NEW_DOCUMENT + rb"(?:\S+(?:\t\S+)*\r?\n)+\r?\n|(?:\S+(?:\t\S+)+\r?\n){20}",
    "conllu": rb"(?:#[^\n]*\n)*\d+(?:-\d+)?\t|# (?:newdoc|sent_id)",
}

UNMISTAKABLE_PARSE = FileKind("a parse", b"|".join(_UNMISTAKABLE))


def parse_kind(format: str) -> FileKind:
    """The files that a parse in this format may replace."""
    starts = [*_UNMISTAKABLE, _COMMON[format]] if format in _COMMON else _UNMISTAKABLE
    return FileKind(f"a parse in the {format} format", b"|".join(starts))
