"""Derive from a treebank what the rules have to know of its language. What it does not show is left out."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from mbsp.data.corpus import Corpus
from mbsp.training.treebank.reach import reach_of

Section = dict[str, Any]

LEAST_COUNT = 2  # of a word that the profile lists, so that a model names no rare word
VERBS = ("VERB", "AUX")
AUXILIARIES = ("aux", "auxpass")
PASSIVE_AUXILIARIES = ("aux:pass", "auxpass")
# The classes of the grammar, by universal tag.
TAG_CLASSES = {
    "verb": VERBS,
    "helping_verb": ("AUX",),
    "auxiliary": ("AUX",),
    "noun": ("NOUN", "PROPN"),
    "pronoun": ("PRON",),
    "never_head": ("PUNCT", "ADP", "ADV", "CCONJ", "CONJ", "SCONJ", "INTJ"),
    "conjunction": ("CCONJ", "CONJ"),
}
FACT_TAG_CLASSES = {"proper": ("PROPN",), "number": ("NUM",), "determiner": ("DET",)}
# Punctuation means much the same everywhere, and has one universal tag.
SIGN_CLASSES = {
    "comma": ",，、،",
    "weak_break": ",，、،",
    "strong_break": ".:;!?-–—…。：；！？؛؟।",
    "opening_bracket": "([{（【",
    "closing_bracket": ")]}）】",
    "quotation_mark": "“”„«»‘'‹›「」『』",
}
QUESTION_MARKS = "?？؟"
UNREAL = ("Mood=Cnd", "Mood=Imp", "Mood=Pot", "Mood=Des", "Mood=Nec", "Mood=Opt", "Mood=Jus", "Tense=Fut")


@lru_cache(maxsize=1 << 16)
def _has(features: str, wanted: tuple[str, ...]) -> bool:
    own = dict(feature.partition("=")[::2] for feature in features.split("|"))
    return any(
        value in own.get(name, "") for name, _, value in (feature.partition("=") for feature in wanted)
    )


class Word(NamedTuple):
    """A word of the treebank, with what the derivation asks about its place in the tree."""

    form: str  # in lower case
    lemma: str
    tag: str
    pos: str
    features: str
    label: str
    head_features: str
    head_label: str
    has_auxiliary: bool

    @property
    def relation(self) -> str:
        """Its label without a subtype."""
        return self.label.partition(":")[0]

    def has(self, *features: str) -> bool:
        """Whether it has any of these features, also as in PronType=Int,Rel and Voice=CauPass."""
        return _has(self.features, features)

    @property
    def is_verbal(self) -> bool:
        """A verb, or a participle that is tagged as an adjective."""
        return self.pos in VERBS or (self.has("VerbForm=Part") and self.has_auxiliary)

    @property
    def negates(self) -> bool:
        """Whether it is a word like "not", and not one like "unwisely"."""
        plain = self.has("Polarity=Neg", "PronType=Neg") and "Degree=" not in self.features
        return self.relation == "neg" or (self.relation == "advmod" and plain)


class Survey:
    """Tells which tags, words or features mostly meet a condition."""

    def __init__(self, corpus: Corpus) -> None:
        self.counts = Counter(_words(corpus))

    def mostly(
        self, field: str, meets: Callable[[Word], bool], among: Callable[[Word], bool] = bool
    ) -> list[str]:
        """The values of a field that meet the condition in over half of the words `among`."""
        totals: Counter[str] = Counter()
        meeting: Counter[str] = Counter()
        for word, count in self.counts.items():
            if meets(word) and among(word):
                meeting[getattr(word, field)] += count
        for word, count in self.counts.items():
            if getattr(word, field) in meeting and among(word):
                totals[getattr(word, field)] += count
        least = LEAST_COUNT if field in ("form", "lemma") else 1
        return sorted(
            value
            for value, count in meeting.items()
            if 2 * count > totals[value] and count >= least and value != "_"
        )

    def commonest(self, field: str, meets: Callable[[Word], bool]) -> list[str]:
        """The one commonest value among the words that meet the condition, if any do."""
        counts: Counter[str] = Counter()
        for word, count in self.counts.items():
            if meets(word):
                counts[getattr(word, field)] += count
        return [value for value, count in counts.most_common(1) if count >= LEAST_COUNT]

    def tags(self, classes: Mapping[str, tuple[str, ...]]) -> Section:
        """The model's tags for each class of universal tags."""
        pairs: dict[str, Counter[str]] = defaultdict(Counter)
        for word, count in self.counts.items():
            pairs[word.tag][word.pos] += count
        usual = {tag: counts.most_common(1)[0][0] for tag, counts in sorted(pairs.items())}
        return {
            name: [tag for tag, pos in usual.items() if pos in members] for name, members in classes.items()
        }


def derived_profile(corpus: Corpus) -> dict[str, Section]:
    """The sections `grammar` and `facts`, from a corpus with universal tags."""
    survey = Survey(corpus)
    return {
        "grammar": _pruned(_grammar(survey) | {"reach": reach_of(corpus)}),
        "facts": _pruned(_facts(survey)),
    }


def _grammar(survey: Survey) -> Section:
    def is_auxiliary(word: Word) -> bool:
        return word.relation in AUXILIARIES

    def is_participle(word: Word) -> bool:
        # The Slavic past tense is a participle that stands alone.
        return word.has("VerbForm=Part") and not (word.has("Voice=Act") and word.has("Tense=Past"))

    passive_forms = survey.mostly("features", lambda word: word.is_verbal and word.has("Voice=Pass"))
    passive_auxiliaries = survey.mostly("lemma", lambda word: word.label in PASSIVE_AUXILIARIES, is_auxiliary)
    # Where only the auxiliary has the feature, as in Chinese, the verb is passive by its auxiliary.
    if not any(word.pos != "AUX" and word.is_verbal and word.has("Voice=Pass") for word in survey.counts):
        passive_forms = []
    return {
        "tags": survey.tags(TAG_CLASSES),
        "forms": {name: list(signs) for name, signs in SIGN_CLASSES.items()},
        "features": {
            "wh_pronoun": survey.mostly("features", lambda word: word.has("PronType=Rel", "PronType=Int")),
            "possessive_pronoun": survey.mostly("features", lambda word: word.has("Poss=Yes")),
            "infinitive_marker": survey.mostly("features", lambda word: word.has("VerbForm=Inf")),
            "gerund": survey.mostly(
                "features", lambda word: word.has("VerbForm=Ger", "VerbForm=Conv", "VerbForm=Vnoun")
            ),
            "participle": survey.mostly("features", is_participle),
            "passive": passive_forms,
        },
        "words": {"opening_quote": ["“", "„", "«", "「"]},
        "lemmas": {
            "copula": survey.commonest("lemma", lambda word: word.relation == "cop"),
            "passive_auxiliary": [] if passive_forms else passive_auxiliaries,
            "perfect_auxiliary": survey.mostly(
                "lemma",
                lambda word: word.label not in PASSIVE_AUXILIARIES and "VerbForm=Part" in word.head_features,
                is_auxiliary,
            ),
        },
        "links": {"opposite_tags": survey.tags({"": ("PRON", "NOUN", "PROPN", "ADJ")})[""]},
    }


def _facts(survey: Survey) -> Section:
    def is_modal(word: Word) -> bool:
        """An auxiliary of an infinitive or, where verbs have no features, one that has none either."""
        plain = word.features == word.head_features == "_" and word.label == "aux"
        return word.relation == "aux" and (plain or "VerbForm=Inf" in word.head_features)

    def is_negative(word: Word) -> bool:
        return word.negates or (word.is_verbal and word.has("Polarity=Neg"))

    modals = survey.mostly("lemma", is_modal)
    copula = survey.commonest("lemma", lambda word: word.relation == "cop")
    genitives = survey.commonest("form", lambda word: (word.label, word.head_label) == ("case", "nmod"))
    nominal_markers = survey.mostly("form", lambda word: (word.label, word.head_label) == ("case", "nmod"))
    return {
        "copula": copula[0] if copula else "",
        "tags": survey.tags(FACT_TAG_CLASSES),
        "features": {
            "negation": survey.mostly("features", is_negative),
            "modal": survey.mostly("features", lambda word: word.is_verbal and word.has(*UNREAL)),
        },
        "words": {
            "negation": survey.mostly("form", lambda word: word.negates),
            "negative_determiner": survey.mostly(
                "form", lambda word: word.pos == "DET" and word.has("PronType=Neg")
            ),
            "negative_pronoun": survey.mostly(
                "form", lambda word: word.pos == "PRON" and word.has("PronType=Neg")
            ),
            "modal": survey.mostly("form", lambda word: word.lemma in modals and word.pos in VERBS),
            "complementizer": survey.commonest(
                "form", lambda word: (word.label, word.head_label) == ("mark", "ccomp")
            ),
            "agent": survey.commonest(
                "form", lambda word: word.label == "case" and word.head_label.endswith(":agent")
            ),
            "partitive": [form for form in genitives if form in nominal_markers],
            "definite": survey.mostly(
                "form", lambda word: word.has("Definite=Def", "PronType=Dem", "Poss=Yes")
            ),
            "question_mark": [*QUESTION_MARKS, *survey.mostly("form", lambda word: word.label == "aux:q")],
        },
        "verbs": {
            "auxiliary": survey.mostly(
                "lemma", lambda word: word.pos == "AUX", lambda word: word.pos == "AUX"
            )
        },
    }


def _words(corpus: Corpus) -> Iterator[Word]:
    size = len(corpus.words)

    def column(*names: str) -> Sequence[str]:
        return next((corpus.labels[name].tolist() for name in names if name in corpus.labels), [""] * size)

    forms = corpus.words.renamed(lambda word: word.lower().replace("’", "'")).tolist()
    lemmas, tags, classes, features = column("lemma"), column("tag"), column("pos", "tag"), column("morph")
    heads, labels = list(range(size)), [""] * size
    helped = set()
    if links := corpus.links.get("dependency"):
        ends = (links.ints[end].tolist() for end in ("head", "dependent"))
        for head, word, label in zip(*ends, links.labels["type"].tolist(), strict=True):
            heads[word], labels[word] = head, label
            if label.startswith("aux"):
                helped.add(head)
    for word, head in enumerate(heads):
        yield Word(
            forms[word], lemmas[word] or forms[word], tags[word], classes[word], features[word] or "_",
            labels[word], features[head] or "_", labels[head], word in helped,
        )  # fmt: skip


def _pruned(section: Section) -> Section:
    """Without the entries that are empty."""
    found = {key: _pruned(value) if isinstance(value, dict) else value for key, value in section.items()}
    return {key: value for key, value in found.items() if value or value == 0}
