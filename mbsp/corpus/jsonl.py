"""One JSON object a sentence: as mbsp writes it, or with a list of tokens and lists of labels or a tree."""

import json
from collections.abc import Sequence
from typing import Any

from mbsp.corpus import links
from mbsp.corpus.bracketed import tree_example
from mbsp.corpus.roles import role_named, span_role
from mbsp.corpus.sheet import LABEL_ROLES, Sheet
from mbsp.data.corpus import Example, Link
from mbsp.errors import InputError

Record = dict[str, Any]

ROLES = ("word", *LABEL_ROLES)
SPAN_TABLES = {"chunk": "chunks", "entity": "entities"}
POINTERS = {"anchor": "PP", "antecedent": "REL"}


def read_jsonl(name: str, lines: Sequence[str]) -> list[Example]:
    sheet, trees, layers = Sheet(name), [], []
    for number, line in enumerate(lines, 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        try:
            record = json.loads(line)
            if "tree" in record:
                trees.append(tree_example(record["tree"]))
                continue
            columns = _columns(record)
            if columns["word"]:
                blank = [""] * len(columns["word"])
                rows = zip(*(columns.get(role, blank) for role in ROLES), strict=True)
                sheet.add_sentence(number, map(list, rows))
                layers.append(_links(record))
        except json.JSONDecodeError as error:
            raise InputError(
                f"{name}:{number}: this line is not one JSON object ({error.msg} at column {error.colno})."
            ) from None
        except InputError as error:
            raise InputError(f"{name}:{number}: {error}") from None
        except (KeyError, TypeError, AttributeError, RecursionError) as error:
            cause = (
                f"the key {error} is missing" if isinstance(error, KeyError) else "a value has the wrong type"
            )
            raise InputError(f"{name}:{number}: {cause}. See `mbsp parse --format jsonl`.") from None
    found = {role: sheet.column(index) for index, role in enumerate(ROLES)}
    if (role := span_role(found["tag"])) and not any(found[role]):  # "tags" or "labels" that mark spans
        found[role] = found.pop("tag")
    examples = sheet.examples(found)
    for example, found_links in zip(examples, layers, strict=True):
        example.links = found_links
    links.drop_unused(examples)
    return trees + examples


def _columns(record: Record) -> dict[str, list[str]]:
    tokens = record["words" if "words" in record and "tokens" not in record else "tokens"]
    if not isinstance(tokens, list):
        raise InputError('"tokens" must be a list.')
    if tokens and isinstance(tokens[0], dict):
        keys = dict.fromkeys(key for token in tokens for key in token)
        lists = {key: [token.get(key) or "" for token in tokens] for key in keys}
    else:
        lists = {key: values for key, values in record.items() if isinstance(values, list)}
    columns: dict[str, list[str]] = {}
    for key, values in lists.items():
        if (role := role_named(key)) in ROLES and role not in columns:
            if len(values) != len(tokens) or not all(isinstance(value, str) for value in values):
                raise InputError(f'"{key}" must give a string for each of the {len(tokens)} tokens.')
            columns[str(role)] = values
    if "word" not in columns:
        raise KeyError("text")
    for role, table in SPAN_TABLES.items():
        if table in record and table not in lists and (record[table] or role in columns):
            _reconcile(columns, role, record)
    for chunk in record.get("chunks") or ():
        if isinstance(chunk, dict) and chunk.get("sense"):
            columns.setdefault("sense", [""] * len(tokens))[_head(record, chunk)] = chunk["sense"].strip()
    return columns


def _token_span(record: Record, span: Record) -> range:
    inside = [
        index
        for index, token in enumerate(record["tokens"])
        if span["start"] <= token["start"] and token["end"] <= span["end"]
    ]
    if not inside:
        raise InputError(f"no token lies between {span['start']} and {span['end']}.")
    return range(inside[0], inside[-1] + 1)


def _head(record: Record, chunk: Record) -> int:
    tokens = _token_span(record, chunk)
    return int(chunk["head"]) if chunk.get("head") in tokens else tokens[-1]


def _reconcile(columns: dict[str, list[str]], role: str, record: Record) -> None:
    """Spans are written twice, as a table and on the tokens, and a correction may have missed one."""
    table, tags = SPAN_TABLES[role], ["O"] * len(columns["word"])
    for span in record[table]:
        for index in (tokens := _token_span(record, span)):
            tags[index] = f"{'I' if index > tokens.start else 'B'}-{span['type']}"
    for word, stated, tag in zip(columns["word"], columns.setdefault(role, tags), tags, strict=True):
        if stated != tag:
            raise InputError(
                f'{word!r} has the {role} {stated!r}, but "{table}" makes it {tag!r}. '
                "Correct both, or delete one."
            )


def _links(record: Record) -> links.Layers:
    chunks = record.get("chunks")
    if not chunks or not isinstance(chunks[0], dict):
        if record.get("relations"):
            raise InputError('"relations" count in "chunks", which this line lacks.')
        return {"relation": [], "attachment": []} if "relations" in record else {}
    heads, rows = [_head(record, chunk) for chunk in chunks], record.get("relations", ())
    relations, roles = (
        [Link(row["verb"], row["argument"], spell(row[key])) for row in rows if row.get(key)]
        for key, spell in (("type", str.upper), ("role", str.strip))
    )
    if not all(row["type"] or row.get("role") for row in rows):
        raise InputError('a relation needs a "type" or a "role".')
    attachments = []
    for index, chunk in enumerate(chunks):
        attachments += [
            Link(chunk[key], index, kind) for key, kind in POINTERS.items() if chunk.get(key) is not None
        ]
        if chunk.get("modifies") is not None:
            relations.append(Link(chunk["modifies"], index, "ADV"))
    for link in (*relations, *roles, *attachments):
        for end in link[:2]:
            if end not in range(len(chunks)):
                raise InputError(f"there is no chunk {end!r}: this sentence has 0 to {len(chunks) - 1}.")
    found = links.between_tokens([chunk["type"] for chunk in chunks], heads, relations, attachments)
    found["role"] = [Link(heads[verb], heads[argument], role) for verb, argument, role in roles]
    return found if "relations" in record else {"attachment": found["attachment"]}
