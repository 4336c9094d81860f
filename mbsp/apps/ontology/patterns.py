"""Is-a links from facts, and from patterns over noun chunks after Hearst (1992)."""

import re
from collections.abc import Iterator

import numpy as np

from mbsp.apps.ontology.language import Section
from mbsp.apps.ontology.model import IsA
from mbsp.apps.ontology.terms import Mentions
from mbsp.data.batch import Batch
from mbsp.data.strings import ranges
from mbsp.stages.language import language_of
from mbsp.stages.tokens import in_tag_class, is_one_of

# A batch is spelled with one letter for each term (T, or P if it is plural) and for each other word that
# matters, so that a pattern is a regular expression. Any other word of a noun chunk is left out.
LETTERS = {
    "such": "s", "as": "z", "including": "i", "especially": "e", "other": "o", "and": "&", "comma": ",",
    "article": "a", "is": "b", "of": "f",
}  # fmt: skip
_ITEM = "a?[TP]"
_LIST = rf"(?P<narrower>{_ITEM}(?:(?:,{_ITEM}){{0,20}},?&{_ITEM})?)(?![fb])"
PATTERNS = {
    # In "drugs for pain such as aspirin", the list is not of pains.
    "such as": re.compile(rf"(?P<broader>P|(?<![TP][fx])T),?sz{_LIST}"),
    "such ... as": re.compile(rf"s(?P<broader>P)z{_LIST}"),
    "including": re.compile(rf"(?P<broader>P),?i{_LIST}"),
    "especially": re.compile(rf"(?P<broader>P),e{_LIST}"),
    "and other": re.compile(r"(?P<narrower>[TP](?:,[TP]){0,20}),?&o(?P<broader>P)(?!f)"),
}


def stated_links(batch: Batch, mentions: Mentions, section: Section) -> Iterator[IsA]:
    """From asserted facts such as "a dog is an animal" and "Rex, a dog"."""
    facts, indefinite, kinds = batch.facts, section.get("indefinite", ()), section.get("kinds", ())
    if not indefinite or not facts.ints:
        return
    language = language_of(batch.profile)
    copula, definite = language.entry("facts.copula"), language.listed("facts.words.definite")
    words = batch.tokens.labels["word"].tolist()
    stated = is_one_of(facts.labels["predicate"], copula) & is_one_of(facts.labels["status"], "asserted")
    term_at = {head: row for row, head in enumerate(mentions.heads.tolist())}
    names = (
        "verb",
        "subject_start",
        "subject_end",
        "subject_head",
        "object_start",
        "object_end",
        "object_head",
    )
    for verb, start, end, head, other_start, other_end, other in zip(
        *(facts.ints[name][stated].tolist() for name in names), strict=True
    ):
        if (
            head not in term_at
            or other not in term_at
            or words[other_start].lower() not in indefinite
            or end > head + 1
        ):
            continue
        if words[start].lower() in definite or (
            verb >= 0 and words[verb].lower() not in section["cues"]["is"]
        ):
            continue  # "The result was a mess" is about one case.
        row, has_of = term_at[other], other + 1 < other_end and words[other + 1] in section["cues"]["of"]
        if (
            has_of
            and mentions.nouns[row] in kinds
            and row + 1 < len(mentions.texts)
            and mentions.starts[row + 1] == other + 2
        ):
            row += 1
        elif has_of:
            continue  # "a member of the family"
        narrower, broader = mentions.texts[term_at[head]], mentions.texts[row]
        if (
            narrower != broader
            and mentions.nouns[row] not in kinds
            and mentions.nouns[term_at[head]] not in kinds
        ):
            example = " ".join(words[min(start, other_start) : max(end, mentions.ends[row])])
            yield IsA(narrower, broader, 1, "is a" if verb >= 0 else "apposition", example)


def listed_links(batch: Batch, mentions: Mentions, section: Section) -> Iterator[IsA]:
    """From lists such as "animals such as dogs"."""
    if "cues" not in section:
        return
    labels = batch.tokens.labels
    cues = {word: letter for name, letter in LETTERS.items() for word in section["cues"].get(name, ())}
    letters = labels["word"].map(lambda word: ord(cues.get(word.lower(), "x")), np.uint8)
    shown = (letters != ord("x")) | ~is_one_of(labels["chunk"], "B-NP", "I-NP")
    shown |= is_one_of(labels["chunk"], "B-NP") & ~np.roll(
        is_one_of(labels["chunk"], "I-NP"), -1
    )  # a pronoun
    shown |= in_tag_class(batch, "possessive_ending")
    shown[ranges(mentions.starts, mentions.ends)[1]] = False
    heads = mentions.heads
    shown[heads] = True
    letters[heads] = np.where(
        is_one_of(labels["tag"].take(heads), *section["tags"]["plural"]), ord("P"), ord("T")
    )
    letters[heads[np.isin(mentions.nouns, section["kinds"])]] = ord("K")

    tokens = np.flatnonzero(shown)
    openings = np.searchsorted(tokens, batch.sentence_bounds[:-1])
    spelling = np.insert(letters[tokens], openings, ord(".")).tobytes().decode()
    token_at = np.insert(tokens, openings, -1)
    term_at = dict(zip(heads.tolist(), mentions.texts, strict=True))

    for name, pattern in PATTERNS.items():
        for match in pattern.finditer(spelling):
            broader = term_at[token_at[match.start("broader")]]
            first, last = token_at[match.start()], token_at[match.end() - 1]
            if first in term_at:
                first = mentions.starts[np.searchsorted(heads, first)]
            example = " ".join(labels["word"].take(np.arange(first, last + 1)).tolist())
            for place in range(*match.span("narrower")):
                if spelling[place] in "TP" and (narrower := term_at[token_at[place]]) != broader:
                    yield IsA(narrower, broader, 1, name, example)
