"""Label the sources with spaCy, a shard at a time, so that a stopped run resumes."""

import random
import warnings
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import spacy
import torch
from spacy.lang.char_classes import HYPHENS
from spacy.language import Language
from spacy.tokens import Span

from .texts import SOURCES

SHARD_WORDS = 20_000
RUN = 50  # passages that stay together, so that a held-out fold also holds out their names and topics
LONGEST_PASSAGE = 300


class Int8Linear(torch.nn.Module):
    """A linear layer in 8 bits. Scaling each row first keeps one outlier from flattening a batch."""

    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        self.bias, layer.bias = layer.bias, None
        config = {torch.nn.Linear: torch.ao.quantization.per_channel_dynamic_qconfig}
        self.layer = torch.ao.quantization.quantize_dynamic(torch.nn.Sequential(layer), config)

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        scale = rows.abs().amax(-1, keepdim=True).clamp(min=1e-6)
        return torch.addcmul(self.bias, self.layer(rows / scale), scale)


@cache
def load_labeller(name: str) -> Language:
    nlp = spacy.load(name)
    # Keep hyphenated words and and/or whole, as mbsp's tokenizer does.
    infixes = [
        infix for infix in map(str, nlp.Defaults.infixes or ()) if HYPHENS not in infix and "=/" not in infix
    ]
    tokenizer: Any = nlp.tokenizer
    tokenizer.infix_finditer = spacy.util.compile_infix_regex([*infixes, "--+|—"]).finditer
    if nlp.has_pipe("transformer"):
        transformer: Any = nlp.get_pipe("transformer")
        network = next(shim._model for node in transformer.model.walk() for shim in node.shims)
        with warnings.catch_warnings(action="ignore"):
            for module in list(network.modules()):
                for key, child in module.named_children():
                    if isinstance(child, torch.nn.Linear):
                        setattr(module, key, Int8Linear(child))
    return nlp


def shards(source: str) -> Iterator[list[str]]:
    passages = [" ".join(text.split()) for text in SOURCES[source].passages() if text.strip()]
    passages = [text for text in passages if text.count(" ") < LONGEST_PASSAGE]
    starts = list(range(0, len(passages), RUN))
    random.Random(0).shuffle(starts)
    shard: list[str] = []
    words = 0
    for start in starts:
        shard += passages[start : start + RUN]
        words += sum(text.count(" ") + 1 for text in passages[start : start + RUN])
        if words >= SHARD_WORDS or start == starts[-1]:
            yield shard
            shard, words = [], 0


def conllu(sentence: Span) -> Iterator[str]:
    for token in sentence:
        head = 0 if token.head == token else token.head.i - sentence.start + 1
        entity = f"{token.ent_iob_}-{token.ent_type_}" if token.ent_type_ else "O"
        fields = (token.i - sentence.start + 1, token.text, token.lemma_, token.pos_, token.tag_, "_", head)
        yield "\t".join(map(str, (*fields, token.dep_, "_", f"NER={entity}\n")))
    yield "\n"


def label_shard(nlp: Language, passages: list[str], path: Path) -> None:
    by_length = sorted(set(passages), key=lambda text: (len(text), text))  # little padding in a batch
    docs = dict(zip(by_length, nlp.pipe(by_length, batch_size=32), strict=True))
    rows = (row for text in dict.fromkeys(passages) for sent in docs[text].sents for row in conllu(sent))
    partial = path.with_suffix(".partial")
    partial.write_text("".join(rows), encoding="utf-8")
    partial.replace(path)


def label(folder: Path, labeller: str) -> None:
    """Write the shards that are missing from `folder` as SOURCE-NUMBER.conllu."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, source in SOURCES.items():
        for number, passages in enumerate(islice(shards(name), source.shards)):
            if not (path := folder / f"{name}-{number:02}.conllu").exists():
                label_shard(load_labeller(labeller), passages, path)
                print(path, flush=True)
