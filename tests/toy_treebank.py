"""Sentences from a small grammar, in which "saw" and "duck" are each a noun or a verb by context alone."""

import random

from mbsp.data.corpus import Example, Link

NOUNS = "dog cat saw duck farmer boat letter garden".split()
VERBS = "saw duck liked painted found followed".split()
NAMES = {"PER": ["Ann", "Bob Stone", "Zoë de Vries"], "LOC": ["Ghent", "New Haven"]}


def sentence(rng):
    rows = []

    def chunk(kind, words, tags, entity=None):
        for at, (word, tag) in enumerate(zip(words, tags, strict=True)):
            prefix = "I" if at else "B"
            rows.append(
                (word, tag, word.lower(), f"{prefix}-{kind}", f"{prefix}-{entity}" if entity else "O")
            )
        return len(rows) - 1

    def noun_phrase(entity):
        if rng.random() < 0.4:
            words = rng.choice(NAMES[entity]).split()
            return chunk("NP", words, ["NNP"] * len(words), entity)
        return chunk("NP", [rng.choice(["the", "a"]), rng.choice(NOUNS)], ["DT", "NN"])

    subject, verb = noun_phrase("PER"), chunk("VP", [rng.choice(VERBS)], ["VBD"])
    links = {
        "relation": [Link(verb, subject, "SBJ"), Link(verb, noun_phrase("PER"), "OBJ")],
        "attachment": [],
    }
    if rng.random() < 0.5:
        links["attachment"].append(Link(verb, chunk("PP", ["in"], ["IN"]), "PP"))
        noun_phrase("LOC")
    rows.append((".", ".", ".", "O", "O"))
    words, *columns = map(list, zip(*rows, strict=True))
    return Example(words, dict(zip(("tag", "lemma", "chunk", "entity"), columns, strict=True)), links, "toy")


def sentences(count, seed=0):
    rng = random.Random(seed)
    return [sentence(rng) for _ in range(count)]


def rows(examples, *layers):
    return [
        list(zip(each.words, *(each.labels[layer] for layer in layers), strict=True)) for each in examples
    ]


def columns(examples, *layers, separator=" "):
    return "".join("\n".join(map(separator.join, each)) + "\n\n" for each in rows(examples, *layers))
