"""What kind of file an input is, by its name and its first bytes."""

import re
from contextlib import suppress
from pathlib import PurePath
from typing import NamedTuple

from mbsp.errors import InputError, SettingsError
from mbsp.io.files import HEAD_SIZE, input_name
from mbsp.io.readers import Reading


class Kind(NamedTuple):
    """A kind of document."""

    reader: str  # a module of `mbsp.io.readers`, and its function
    suffixes: str


KINDS = {
    "text": Kind("", ".txt .text"),
    "jsonl": Kind("json.read_json", ".jsonl .ndjson"),
    "json": Kind("json.read_json", ".json"),
    "csv": Kind("sheets.read_csv", ".csv"),
    "tsv": Kind("sheets.read_csv", ".tsv .tab"),
    "xlsx": Kind("sheets.read_xlsx", ".xlsx .xlsm"),
    "parquet": Kind("sheets.read_parquet", ".parquet .pq"),
    "markdown": Kind("markup.read_markdown", ".md .markdown .mdown .rmd .qmd"),
    "html": Kind("markup.read_html", ".html .htm .xhtml"),
    "email": Kind("mail.read_mail", ".eml .mbox .mht .mhtml"),
    "docx": Kind("office.read_docx", ".docx .docm"),
    "pdf": Kind("pdf.read_pdf", ".pdf"),
    "conllu": Kind("conllu.read_conllu", ".conllu"),
}
_BY_SUFFIX = {suffix: name for name, kind in KINDS.items() for suffix in kind.suffixes.split()}

_OTHER_SUFFIXES = {
    suffix: name
    for name, suffixes in {
        "an image": ".png .jpg .jpeg .gif .webp .tif .tiff .bmp .ico .svg .heic",
        "a sound or video file": ".mp3 .wav .flac .ogg .m4a .mp4 .mov .avi .mkv .webm",
        "an archive": ".zip .tar .tgz .bz2 .xz .zst .7z .rar",
        "an old Office file": ".doc .xls .ppt .msg",
        "an OpenDocument file": ".odt .ods .odp",
        "a PowerPoint file": ".pptx",
        "an e-book": ".epub .mobi",
        "an RTF file": ".rtf",
        "an XML file": ".xml .rss",
        "a LaTeX file": ".tex .bib",
        "a subtitle file": ".srt .vtt",
        "a notebook": ".ipynb",
        "source code": ".py .js .css .c .h .cpp .java .sh .sql .yaml .yml .toml",
        "a program or font": ".exe .dll .so .pyc .ttf .otf .woff .woff2",
        "a database": ".db .sqlite",
        "an mbsp model": ".mbsp",
    }.items()
    for suffix in suffixes.split()
}
# Each kind's signature, and where it stands.
_OTHER_STARTS = (
    ("an mbsp model", 8, b'{"__metadata__":{"mbsp":'),
    ("a PNG image", 0, b"\x89PNG"),
    ("a JPEG image", 0, b"\xff\xd8\xff"),
    ("a GIF image", 0, (b"GIF87a", b"GIF89a")),
    ("an RTF file", 0, b"{\\rtf"),
    ("a PostScript file", 0, b"%!PS"),
    ("an old or password-protected Office file", 0, b"\xd0\xcf\x11\xe0"),
    ("an OpenDocument file", 30, b"mimetypeapplication/vnd.oasis"),
    ("a ZIP archive", 0, b"PK\x03\x04"),
    ("a gzip file whose name lacks .gz", 0, b"\x1f\x8b"),
    ("a compressed archive", 0, (b"BZh91AY", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf", b"Rar!\x1a")),
    ("a tar archive", 257, (b"ustar\0", b"ustar  \0")),
    ("an SQLite database", 0, b"SQLite format 3\0"),
)
# How a text starts if it is not prose. The first string must be in it, which spares prose the cost of
# compiling the pattern.
_TEXT_STARTS = {
    "html": ("<", r"(?is)\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)?<(?:!doctype html|html|head|body)[\s>]"),
    "jsonl": ("{", r'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:'),
    "conllu": ("\t", r"(?:#.*\n|\s*\n)*+1(?:-\d+)?(?:\t[^\t\n]+){9}\n"),
    "csv": (
        "text",
        r'(?i)(?=.*[,;\t])(?:"?+[\w .:#-]{0,30}"?[,;\t])*"?text"?(?:[,;\t]"?+(?! )[\w .#-]{0,30}"?)*\n',
    ),
    "email": (":", r"(?i)(?:From .*\n)?(?:[\w-]+:.*\n(?:[ \t].*\n)*)*?(?:MIME-Version|Message-ID|Received):"),
}


def suffix_of(path: str) -> str:
    """The end of a file's name in lower case, before any `.gz`."""
    return PurePath(path.lower().removesuffix(".gz")).suffix


def other_kind(path: str) -> str | None:
    """What a file is, such as "an image", if its name says that it is no document."""
    return _OTHER_SUFFIXES.get(suffix_of(path))


def kind_of(path: str, head: bytes, reading: Reading, encoding: str) -> str:
    """Which of `KINDS` a file is that starts with `head`. Any other file is refused by name."""
    if reading.input_format not in (None, *KINDS):
        raise SettingsError(f"unknown input format {reading.input_format!r}. Choose from {', '.join(KINDS)}.")
    named = reading.input_format or _BY_SUFFIX.get(suffix_of(path))
    if binary := _binary_kind(head, named):
        return binary
    other = next((name for name, place, mark in _OTHER_STARTS if head.startswith(mark, place)), None)
    start = ""
    with suppress(LookupError, UnicodeError):  # Reading will report the encoding.
        start = head[:HEAD_SIZE].decode(encoding, "replace").removeprefix("\ufeff")
    if not (other or reading.input_format):
        other = other_kind(path)
    if not other and named in ("xlsx", "parquet", "docx", "pdf"):
        return named
    if not other and "\0" in start:
        other = _check_for_binary(path, head, start)
    if not (other or named) and start.startswith("<?xml") and not _starts_as("html", start):
        other = "an XML file"
    if other:
        raise InputError(
            f"{input_name(path)}: this is {other}, which mbsp does not read as a document. "
            f"Save its text as one of: {', '.join(KINDS)}."
        )
    if reading.input_format or named not in (None, "text"):
        return str(named)
    return _text_kind(start.replace("\r\n", "\n").replace("\r", "\n"), reading, named)


def _binary_kind(head: bytes, named: str | None) -> str | None:
    if head.startswith(b"%PDF-"):
        return "pdf"
    if head.startswith(b"PAR1\x15"):
        return "parquet"
    if head.startswith(b"PK\x03\x04"):
        if b"word/document" in head or b"word/_rels" in head:
            return "docx"
        if b"xl/work" in head or b"xl/_rels" in head:
            return "xlsx"
        return named if named in ("docx", "xlsx") else None
    return None


def _check_for_binary(path: str, head: bytes, start: str) -> str | None:
    """Half the bytes of Western text in UTF-16 are zero. A stray zero in a text is let pass."""
    even, odd = head[:HEAD_SIZE:2].count(0), head[1:HEAD_SIZE:2].count(0)
    if max(even, odd) > 10 * min(even, odd) and 20 * start.count("\0") > len(start) and even + odd > 1:
        encoding = "utf-16-le" if odd > even else "utf-16-be"
        raise InputError(
            f"{input_name(path)}: this is UTF-16 text without a byte-order mark. "
            f"Read it with --encoding {encoding}."
        )
    is_binary = "\ufffd" in start or (start.count("\0") > 2 and 20 * start.count("\0") > len(start))
    return "a binary file" if is_binary else None


def _starts_as(kind: str, start: str) -> bool:
    needed, pattern = _TEXT_STARTS[kind]
    return needed in start.lower() and re.match(pattern, start) is not None


def _text_kind(start: str, reading: Reading, named: str | None) -> str:
    for kind in ["conllu"] if reading.tokenized else _TEXT_STARTS:
        # A message that is saved as .txt is wanted as text, headers and all.
        if _starts_as(kind, start) and (kind, named) != ("email", "text"):
            return kind
    if not reading.text_key:
        return "text"
    header = re.split(r"[,;\t|]", start.partition("\n")[0].casefold())
    return "csv" if reading.text_key.casefold() in (cell.strip(' "') for cell in header) else "text"
