"""Small stages that fill every column by simple rules, for testing all that surrounds the real ones."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from mbsp.data.batch import Table
from mbsp.data.strings import Column
from mbsp.pipeline import Pipeline

TAGS = {"the": "DT", "a": "DT", "with": "IN", "to": "IN", "ate": "VBD", "gave": "VBD", ".": "."}
CHUNK_TYPES = {"DT": "NP", "NN": "NP", "IN": "PP", "VBD": "VP"}


def table(rows, ints, labels=(), scored=True):
    return Table(
        {name: np.array([row.get(name, -1) for row in rows], dtype=np.int32) for name in ints},
        {name: Column.of(row.get(name, "") for row in rows) for name in labels},
        {"confidence": np.full(len(rows), 0.75, dtype=np.float32)} if scored else {},
    )


@dataclass(frozen=True)
class ToyStage:
    optional = False

    @property
    def name(self):
        return self.kind

    def state(self):
        return {}

    @classmethod
    def from_state(cls, state):
        return cls()


@dataclass(frozen=True)
class Tagger(ToyStage):
    default: str = "NN"
    kind, requires, provides = "tagger", ("word",), ("tag", "lemma")

    def __call__(self, batch):
        words = batch.tokens.labels["word"]
        batch.tokens.labels["tag"] = words.renamed(lambda word: TAGS.get(word.lower(), self.default))
        batch.tokens.labels["lemma"] = words.renamed(str.lower)
        batch.tokens.scores["tag"] = np.full(len(batch), 0.5, dtype=np.float32)

    def state(self):
        return {"default": self.default}

    @classmethod
    def from_state(cls, state):
        return cls(state["default"])


class Chunker(ToyStage):
    kind, requires, provides = "chunker", ("tag",), ("chunk", "chunks", "relations", "triples")

    def __call__(self, batch):
        tags = batch.tokens.labels["tag"].tolist()
        chunks, labels, relations, triples = [], [], [], []
        for start, end in pairwise(batch.sentence_bounds.tolist()):
            first = len(chunks)
            for token in range(start, end):
                kind = CHUNK_TYPES.get(tags[token])
                if token > start and tags[token - 1 : token + 1] == ["DT", "NN"]:
                    chunks[-1].update(end=token + 1, head=token)
                    labels.append("I-NP")
                    continue
                labels.append(f"B-{kind}" if kind else "O")
                if kind:
                    chunks.append({"start": token, "end": token + 1, "head": token, "type": kind})
            self.link(chunks, first, relations, triples)
        batch.tokens.labels["chunk"] = Column.of(labels)
        batch.chunks = table(chunks, ("start", "end", "head", "pnp", "anchor"), ("type",))
        batch.relations = table(relations, ("verb", "argument"), ("type",))
        batch.triples = table(triples, ("subject", "verb", "object", "place", "negated"), scored=False)

    def link(self, chunks, first, relations, triples):
        def is_noun(row):
            return first <= row < len(chunks) and chunks[row]["type"] == "NP"

        verb = -1
        for row in range(first, len(chunks)):
            if chunks[row]["type"] == "VP":
                verb = row
                triples.append({"verb": chunks[row]["head"], "negated": 0})
                for argument, kind, slot in ((row - 1, "SBJ", "subject"), (row + 1, "OBJ", "object")):
                    if is_noun(argument):
                        relations.append({"verb": row, "argument": argument, "type": kind})
                        triples[-1][slot] = chunks[argument]["head"]
            elif chunks[row]["type"] == "PP" and is_noun(row + 1):
                chunks[row].update(pnp=row, anchor=verb)
                chunks[row + 1]["pnp"] = row
                if verb >= 0:
                    relations.append({"verb": verb, "argument": row})
                    triples[-1]["place"] = row


class Roles(ToyStage):
    kind, requires, provides, optional = "roles", ("relations",), ("role",), True

    def __call__(self, batch):
        roles = {"SBJ": "giver", "OBJ": "thing given", "": "entity given to"}
        batch.relations.labels["role"] = batch.relations.labels["type"].renamed(roles.get)


class Senses(ToyStage):
    kind, requires, provides, optional = "senses", ("chunks",), ("sense",), True

    def __call__(self, batch):
        heads = batch.tokens.labels["word"].take(batch.chunks.ints["head"])
        batch.chunks.labels["sense"] = heads.renamed(lambda word: "PERSON" if word == "Mary" else "")


class Entities(ToyStage):
    kind, requires, provides = "entities", ("word",), ("entity", "entities")

    def __call__(self, batch):
        labels = batch.tokens.labels["word"].renamed(lambda word: "B-PERSON" if word == "Mary" else "O")
        batch.tokens.labels["entity"] = labels
        starts = np.flatnonzero(labels.map("O".__ne__))
        rows = [{"start": start, "end": start + 1, "type": "PERSON"} for start in starts]
        batch.entities = table(rows, ("start", "end"), ("type",))


TOY = Pipeline([Tagger(), Chunker(), Roles(), Senses(), Entities()], {"name": "toy"})
CLASSES = {stage.kind: type(stage) for stage in TOY.stages}
