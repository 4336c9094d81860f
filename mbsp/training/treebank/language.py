"""The whole profile of a treebank's language: its grammar, and its tokenizer."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mbsp.data.corpus import Corpus
from mbsp.errors import SettingsError
from mbsp.lang.profile import Profile, english_profile
from mbsp.tags import LABELS
from mbsp.tokenizer import tokenize_many
from mbsp.training.settings import StageSettings
from mbsp.training.treebank.multiwords import train_multiwords
from mbsp.training.treebank.profile import derived_profile
from mbsp.training.treebank.tokenizer import train_gaps, usage_of

FEWEST_TOKENS = 1000  # Fewer teach less than the rules for English know of any language with spaces.
SAMPLED_SENTENCES = 500
ENOUGH_AGREEMENT = 0.97  # of sentences, to keep the rules for English


def profile_of(corpus: Corpus, settings: StageSettings, progress: Callable[[str], None]) -> Profile:
    """English with Penn tags keeps the English profile, which knows more than a treebank can show."""
    english = has_penn_english(corpus)
    profile: dict[str, Any] = dict(english_profile()) if english else derived_profile(corpus)
    if sum(map(len, corpus.tokens)) < FEWEST_TOKENS or (english and _is_split_by_rules(corpus)):
        return profile | {"tokens": english_profile()["tokens"]}
    progress("tokenizer")
    usage, table = usage_of(corpus), "tokenizer"
    try:
        tokenizer = train_gaps(corpus, usage, settings.by_stage[table])
        table = "multiwords"
        multiwords = train_multiwords(corpus, settings.by_stage[table])
    except SettingsError as error:
        raise SettingsError(f"[{table}]: {error}.") from None
    return profile | {"tokenizer": tokenizer | {"multiwords": multiwords}}


def has_penn_english(corpus: Corpus) -> bool:
    """Whether it has Penn tags, and the commonest words of English."""
    if "tag" not in corpus.labels:
        return False
    common = corpus.words.map(lambda word: word.lower() in ("the", "a", "and", "to", "i"))
    return bool(corpus.labels["tag"].map(LABELS["tag"].__contains__).mean() > 0.9 and common.mean() > 0.02)


def _is_split_by_rules(corpus: Corpus) -> bool:
    sentences = [tokens for tokens in corpus.tokens if tokens][:SAMPLED_SENTENCES]
    batch, bounds = tokenize_many(
        ["".join(token.text + token.after for token in tokens) for tokens in sentences]
    )
    sizes = [sum(token.n_words for token in tokens) for tokens in sentences]
    return bool(np.mean(np.diff(batch.sentence_bounds[bounds]) == sizes) >= ENOUGH_AGREEMENT)
