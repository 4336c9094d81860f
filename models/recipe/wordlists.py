"""What the English model takes from WordNet and from lists of names."""

from collections import defaultdict
from collections.abc import Container, Iterator
from functools import cache
from itertools import chain

from nltk.corpus import names, wordnet

from mbsp.stages.lemmatizer import Perfect

from .names import family_names, given_names, places

CLASS_OF_TAG = {"NNS": "n", "VBZ": "v", "VBD": "v", "VBN": "v", "VBG": "v", "JJR": "a", "JJS": "a"}
BASE_TAGS = {"n": ("NN",), "v": ("VB", "VBP"), "a": ("JJ",), "r": ("RB",)}
EXCEPTION_FILES = {"n": "noun.exc", "v": "verb.exc", "a": "adj.exc"}
DOUBLED = (("ed", "VBD"), ("ed", "VBN"), ("ing", "VBG"))  # endings after a doubled consonant
VERB_PREFIXES = "co- re- pre- re pre over under out mis un up".split()
# Contractions typed without their apostrophe, and abbreviations without their stops.
INFORMAL = {
    ("s", "VBZ"): "be", ("m", "VBP"): "be", ("r", "VBP"): "be", ("re", "VBP"): "be", ("ve", "VBP"): "have",
    ("'d", "VBD"): "have", ("am", "NN"): "a.m.", ("pm", "NN"): "p.m.",
}  # fmt: skip
PERFECT = Perfect(
    "have",
    words=("'s", "s"),
    tags=("VBZ",),
    tags_between=("RB",),
    participle_tags=("VBN", "VBD"),
    object_tags=("DT", "PDT", "PRP", "PRP$", "CD", "JJ", "NN", "NNS", "NNP", "$"),
    always=tuple(
        "been got gotten had become come arrived happened fallen risen died lived remained stayed appeared "
        "disappeared occurred slept tried wanted agreed decided managed promised learned learnt".split()
    ),
    never=tuple(
        "called named titled entitled dubbed labelled labeled considered deemed rated ranked".split()
    ),
)


@cache
def headwords() -> dict[str, dict[str, int]]:
    """For each word class, its lower-case single words and how often WordNet's authors met them."""
    counts: dict[str, dict[str, int]] = {word_class: {} for word_class in BASE_TAGS}
    for synset in wordnet.all_synsets():
        for lemma in synset.lemmas():
            if lemma.name().isalpha() and lemma.name().islower():
                counts[synset.pos().replace("s", "a")][lemma.name()] = 0
    for line in wordnet.open("cntlist.rev"):
        key, _, count = line.split()
        word, _, rest = key.partition("%")
        if word in (words := counts["nvara"[int(rest[0]) - 1]]):
            words[word] += int(count)
    return counts


def regular_forms(word: str, word_class: str) -> Iterator[tuple[str, str]]:
    stem = word[:-1] + "i" if word[-1] == "y" and word[-2:-1] not in "aeiou" else word
    plural = stem + "es" if stem != word or word.endswith(("s", "x", "z", "ch", "sh")) else word + "s"
    if word_class == "n":
        yield (word[:-2] + "en" if word.endswith("man") and word != "human" else plural), "NNS"
    elif word_class == "v":
        past = stem.removesuffix("e") + "ed"
        participle = (word if word.endswith("ee") else word.removesuffix("e")) + "ing"
        yield from ((plural, "VBZ"), (past, "VBD"), (past, "VBN"), (participle, "VBG"))


def irregular_tags(form: str, word_class: str) -> tuple[str, ...]:
    if word_class == "a":
        return ("JJS", "RBS") if form.endswith("st") else ("JJR", "RBR")
    if word_class == "n":
        return ("NNS",)
    return ("VBG",) if form.endswith("ing") else ("VBZ",) if form.endswith("s") else ("VBD", "VBN")


@cache
def inflections() -> dict[tuple[str, str], str]:
    """(form, tag) -> lemma. Where two lemmas compete, the commoner wins."""
    claims = []
    for word_class, counts in headwords().items():
        listed = set()
        for line in wordnet.open(EXCEPTION_FILES[word_class]) if word_class in EXCEPTION_FILES else ():
            form, *lemmas = line.split()
            for lemma in filter(counts.__contains__, lemmas):
                for tag in irregular_tags(form, word_class):
                    claims.append((form != lemma, counts[lemma] + 1, form, tag, lemma))
                    listed.add((lemma, tag))
        for word, count in counts.items():
            claims += [(True, count, word, tag, word) for tag in BASE_TAGS[word_class]]
            forms = regular_forms(word, word_class) if len(word) > 2 else ()
            claims += [
                (True, count, *form, word)
                for form in forms
                if word_class == "n" or (word, form[1]) not in listed
            ]
    return {(form, tag): lemma for *_, form, tag, lemma in sorted(claims)}


def new_verbs(vocabulary: Container[str]) -> dict[tuple[str, str], str]:
    """(form, tag) -> lemma, for irregular verbs with a prefix and for nouns that are in use as verbs."""
    found: dict[tuple[str, str], str] = {}
    for noun in headwords()["n"].keys() - headwords()["v"].keys():
        if len(noun) > 3:
            forms = [*regular_forms(noun, "v"), *((noun + noun[-1] + end, tag) for end, tag in DOUBLED)]
            found |= {(form, tag): noun for form, tag in forms if tag != "VBZ" and form in vocabulary}
    for (form, tag), lemma in inflections().items():
        regular = form.endswith("ed") and len(form) > len(lemma)
        if tag in ("VBD", "VBN") and headwords()["v"][lemma] > 3 and lemma != "be" and not regular:
            found |= {(prefix + form, tag): prefix + lemma for prefix in VERB_PREFIXES}
    taken = ((form, tag) for form, tag in found if (form, tag) in inflections() or form in headwords()["v"])
    return {key: found[key] for key in sorted(found.keys() - taken)}


def corrected_lemmas(
    labelled: dict[tuple[str, str], str], verbs: dict[tuple[str, str], str]
) -> dict[tuple[str, str], str]:
    """Add WordNet's inflections to the labelled lemmas. Where the two differ, the commoner lemma wins."""
    # Base forms are added only where they could be mistaken for inflections.
    lemmas = {
        key: lemma for key, lemma in inflections().items() if key[1] in CLASS_OF_TAG or key[0][-1] in "sdg"
    }
    for (word, tag), lemma in labelled.items():
        listed, counts = (
            inflections().get((word.lower(), tag), lemma),
            headwords()[CLASS_OF_TAG.get(tag, "n")],
        )
        inflected = tag in CLASS_OF_TAG and lemma != word.lower()
        lemmas.pop((word, tag), None)  # so that the commonest entries stay last
        lemmas[word, tag] = lemma if inflected and counts.get(lemma, -1) > counts.get(listed, 0) else listed
    nouns = headwords()["n"]
    for (word, tag), lemma in lemmas.items():
        # A plural that is commoner as a noun of its own stays whole: thanks, species, clothes.
        if tag == "NNS" and nouns.get(word.lower(), -2) > nouns.get(lemma, -1):
            lemmas[word, tag] = word.lower()
    return {key: lemma for key, lemma in lemmas.items() if key not in INFORMAL} | verbs | INFORMAL


def word_lists(verbs: dict[tuple[str, str], str]) -> dict[str, dict[str, str]]:
    """Each word's possible tags, its first noun sense's supersense, and the kinds of name it is part of."""
    tags, supersenses, kinds = defaultdict(set), {}, defaultdict(set)
    for (form, tag), lemma in inflections().items():
        # Rare senses would make most words look ambiguous, so those without a count are marked.
        word_class = {"N": "n", "V": "v", "J": "a", "R": "r"}[tag[0]]
        if tag not in ("VBP", "VBN", "RBR", "RBS"):
            tags[form].add(tag if headwords()[word_class][lemma] else tag.lower())
        if word_class == "n" and (tag == "NN" or not headwords()["n"].get(form)):
            senses = (sense for sense in wordnet.lemmas(lemma, "n") if sense.name() == lemma)
            supersenses[form] = next(senses).synset().lexname().removeprefix("noun.")
    for form, tag in verbs:
        if form not in tags and tag != "VBN":
            tags[form].add(tag.lower())
    for synset in wordnet.all_synsets("n"):
        kind = synset.lexname().removeprefix("noun.")
        for name in synset.lemma_names():
            if name.isalpha() and name[0].isupper() and kind not in ("animal", "plant"):
                kind = (
                    "place"
                    if kind in ("location", "object")
                    else kind
                    if kind in ("person", "group", "time")
                    else "name"
                )
                kinds[name.lower()].add(
                    "people" if kind == "person" and not synset.instance_hypernyms() else kind
                )
    lists = {"given": given_names() | {"": names.words()}, "family": family_names(), "place": places()}
    for kind, by_locale in lists.items():
        for word in filter(str.isalpha, chain.from_iterable(by_locale.values())):
            kinds[word.lower()].add(kind)
    return {
        "wordnet": {word: "|".join(sorted(found)) for word, found in tags.items()},
        "supersense": supersenses,
        "gazetteer": {word: "|".join(sorted(found)) for word, found in kinds.items()},
    }
