"""Is-a links from patterns over noun chunks, after Hearst (1992)."""

import re
from collections.abc import Iterator

import numpy as np

from mbsp.apps.ontology.model import IsA
from mbsp.apps.ontology.terms import Mentions, head_of
from mbsp.data.batch import Batch
from mbsp.data.strings import ranges
from mbsp.stages.tokens import is_one_of

# A batch is spelled with one letter for each term (T, or P if it is plural) and for each other word that
# matters, so that a pattern is a regular expression. Any other word of a noun chunk is left out.
CUES = {
    "such": "s", "as": "z", "including": "i", "especially": "e", "particularly": "e", "notably": "e",
    "other": "o", "and": "&", "or": "&", ",": ",", "a": "a", "an": "a", "is": "b", "of": "f",
    "that": "w", "which": "w", "who": "w", "like": "l",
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
    "is a": re.compile(r"(?<=[.,w])a?(?P<narrower>T)ba(?:Kf)?(?P<broader>T)(?!f)"),
    "apposition": re.compile(r"(?<=\.)(?P<narrower>T),a(?:Kf)?(?P<broader>T)(?=[,w])"),
}
# "a kind of X" is an X, and being a kind or a thing says nothing.
KINDS = frozenset("kind type sort form variety species class thing example way lot number".split())


def find_links(batch: Batch, mentions: Mentions) -> Iterator[IsA]:
    labels = batch.tokens.labels
    letters = labels["word"].map(lambda word: ord(CUES.get(word.lower(), "x")), np.uint8)
    shown = (letters != ord("x")) | ~is_one_of(labels["chunk"], "B-NP", "I-NP")
    shown |= is_one_of(labels["tag"], "PRP", "POS", "WP")
    shown[ranges(mentions.starts, mentions.ends)[1]] = False
    heads = mentions.ends - 1
    shown[heads] = True
    letters[heads] = np.where(is_one_of(labels["tag"].take(heads), "NNS", "NNPS"), ord("P"), ord("T"))
    letters[heads[[head_of(text) in KINDS for text in mentions.texts]]] = ord("K")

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
