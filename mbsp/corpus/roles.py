"""What each column of a corpus holds: as the user or a header names it, or as its content shows."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from mbsp.corpus.sheet import BLANKS, SPAN_ROLES, UNTYPED, Sheet, span_tag
from mbsp.errors import InputError, SettingsError

SKIP = "_"
NAMES = {
    "word": "word words token tokens form text",
    "tag": "tag tags pos postag postags xpos upos label labels",
    "lemma": "lemma lemmas",
    "chunk": "chunk chunks chunktag chunktags",
    "entity": "entity entities ner ne nertag nertags netag",
    "sense": "sense senses",
    "relation": "relation",
    "anchor": "anchor",
    "sentence": "sentence sentenceid sentid sent",
    SKIP: " skip ignore id index pnp",
}
ROLE_OF_NAME = {name: role for role, names in NAMES.items() for name in names.split(" ")}
CHUNK_TYPES = frozenset("NP VP PP ADJP ADVP SBAR PRT CONJP INTJ LST UCP AP NC VC PC".split())


def role_named(name: str) -> str | None:
    return ROLE_OF_NAME.get(re.sub(r"[\s_#.-]", "", name.lower()))


def given_roles(columns: str | Sequence[str]) -> list[str]:
    """The roles in an option like "word,tag,_,entity"."""
    names = re.split(r"\s*,\s*|\s+", columns.strip()) if isinstance(columns, str) else columns
    roles = [role_named(name) or name for name in names]
    if unknown := [role for role in roles if role not in NAMES]:
        raise SettingsError(f"--columns has no role {unknown[0]!r}. Choose from {', '.join(NAMES)}.")
    if "word" not in roles or any(roles.count(role) > 1 for role in roles if role != SKIP):
        raise SettingsError("--columns must name `word`, and no role twice. Write _ for a column to skip.")
    return roles


def is_header(cells: Sequence[str]) -> bool:
    """Column names, rather than the word "text" with its lemma or a tag like POS."""
    roles = [role_named(cell) if cell not in BLANKS else None for cell in cells]
    named = [role for role in roles if role]
    return "word" in named and len(set(named)) > 1 and 2 * len(named) > len(cells) - cells.count("")


def span_role(values: Sequence[str]) -> str | None:
    """ "chunk" or "entity" if the column marks spans, allowing for a few slips that are reported later."""
    counts = Counter(values)
    for blank in BLANKS:
        del counts[blank]
    tags = {value: span_tag(value) for value in counts}
    types = Counter(
        {value: counts[value] for value, tag in tags.items() if tag and tag[2:] not in ("", UNTYPED)}
    )
    total, outside = counts.total(), counts["O"] + counts["o"]
    typed = types and 3 * (types.total() + outside) >= 2 * total
    if not (typed or 2 * outside > total or (outside and all(tags.values()))):
        return None
    phrases = sum(count for value, count in types.items() if str(tags[value])[2:].upper() in CHUNK_TYPES)
    return "chunk" if 2 * phrases > types.total() else "entity"


def is_filler(values: Sequence[str]) -> bool:
    """Blanks, or one placeholder all the way down."""
    distinct = set(values)
    return distinct <= {*BLANKS, "-"} or (len(distinct) == 1 and len(values) > 50)


def counts_tokens(values: Sequence[str], bounds: Sequence[int]) -> bool:
    if not all(map(str.isdecimal, values)):
        return False
    return all(
        int(values[end - 1]) - int(values[start]) == end - 1 - start for start, end in pairwise(bounds)
    )


def spelled_like(values: Sequence[str], words: Sequence[str]) -> bool:
    pairs = [(value, word) for value, word in zip(values[:5000], words, strict=False) if word.isalpha()]
    return 2 * sum(value[:2].lower() == word[:2].lower() for value, word in pairs) > len(pairs)


def recognised_roles(sheet: Sheet, header: Sequence[str] = ()) -> list[str]:
    """Raises an InputError that asks for --columns unless every column has one plain role."""
    columns = [sheet.column(index) for index in range(len(sheet.rows[0]))]
    roles = [role_named(name) or "" for name in header] if header else [""] * len(columns)
    for index, values in enumerate(columns):
        if roles[index] in ("", "tag") and (role := span_role(values)):
            roles[index] = role
        elif not roles[index] and (
            is_filler(values) or (len(values) > 1 and counts_tokens(values, sheet.bounds))
        ):
            roles[index] = SKIP
    variety = {index: len(set(columns[index])) for index, role in enumerate(roles) if not role}
    if "word" not in roles and variety:
        roles[next(index for index, size in variety.items() if 3 * size > max(variety.values()))] = "word"
    if "word" in roles:
        words = columns[roles.index("word")]
        for index in (index for index in variety if not roles[index]):
            if header and "tag" in roles:
                roles[index] = SKIP
            elif spelled_like(columns[index], words):
                roles[index] = "lemma"
            elif len(words) < 200 or 2 * variety[index] < len(words):
                roles[index] = "tag"
    if "" in roles or "word" not in roles or any(roles.count(role) > 1 for role in roles if role != SKIP):
        raise _ambiguous(sheet, roles)
    return roles


def _ambiguous(sheet: Sheet, roles: Sequence[str]) -> InputError:
    proposal = [role if role and role not in roles[:index] else SKIP for index, role in enumerate(roles)]
    return sheet.error(
        0,
        f"cannot tell what each of these {len(roles)} columns holds: {' '.join(sheet.rows[0])[:80]}. "
        f"Name them like --columns {','.join(proposal)}, from word, tag, lemma, {', '.join(SPAN_ROLES)} "
        "and _ to skip one. Plain text has no labels, so it is no corpus.",
    )


def by_role(sheet: Sheet, roles: Sequence[str]) -> dict[str, list[str]]:
    return {role: sheet.column(index) for index, role in enumerate(roles) if role != SKIP}
