"""MBT, CRFsuite and NLTK's perceptron, as the training benchmark runs them."""

import random
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

from mbsp.data.corpus import Example

Labels = list[list[str]]
Tagger = Callable[[Sequence[Example]], Labels]
Features = Callable[[Example], list[list[str]]]

MBT_DEFAULT = ("ddfa", "dFapsss")
MBT_RICH = ("dwdwfWaw", "chnppdwFawsss")
LBFGS = "lbfgs", {"c1": 0.1, "c2": 0.1, "max_iterations": 100}
PASSIVE_AGGRESSIVE = "pa", {"max_iterations": 10}  # L-BFGS takes minutes with a large tag set.
WORD_WINDOWS = [(-2,), (-1,), (0,), (1,), (2,), (-1, 0), (0, 1)]
TAG_WINDOWS = [*WORD_WINDOWS, (-2, -1), (1, 2), (-2, -1, 0), (-1, 0, 1), (0, 1, 2)]


def mbt(train: Sequence[Example], layer: str, patterns: tuple[str, str], folder: Path) -> Tagger:
    def write(name: str, examples: Sequence[Example]) -> None:
        with (folder / name).open("w", encoding="utf-8") as file:
            for example in examples:
                for word, label in zip(example.words, example.labels[layer], strict=True):
                    print("_".join(word.split()), label, file=file)
                print("<utt>", file=file)

    def run(*command: str) -> str:
        return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=True).stdout

    def tag(examples: Sequence[Example]) -> Labels:
        write("test", examples)
        rows = (line.split() for line in run("mbt", "-s", "train.settings", "-T", "test").splitlines())
        labels = (cells[-1] for cells in rows if len(cells) > 2)
        return [[next(labels) for _ in example.words] for example in examples]

    write("train", train)
    run("mbtg", "-T", "train", "-p", patterns[0], "-P", patterns[1])
    return tag


def crfsuite(
    train: Sequence[Example], layer: str, features: Features, method: tuple[str, object], folder: Path
) -> Tagger:
    import pycrfsuite

    trainer, tagger = pycrfsuite.Trainer(*method, verbose=False), pycrfsuite.Tagger()
    for example in train:
        trainer.append(features(example), example.labels[layer])
    trainer.train(str(folder / "crf"))
    tagger.open(str(folder / "crf"))
    return lambda examples: [tagger.tag(features(example)) for example in examples]


def perceptron(train: Sequence[Example]) -> Tagger:
    from nltk.tag import PerceptronTagger

    random.seed(0)
    tagger = PerceptronTagger(load=False)
    tagger.train([list(zip(example.words, example.labels["tag"], strict=True)) for example in train])
    return lambda examples: [[tag for _, tag in tagger.tag(example.words)] for example in examples]


def windows(name: str, values: list[str], offsets: Sequence[tuple[int, ...]]) -> list[list[str]]:
    """One list of features for each window."""
    padded = ["", "", *values, "", ""]
    return [
        [
            prefix + "|".join(parts)
            for parts in zip(*(padded[2 + at : 2 + at + len(values)] for at in window), strict=True)
        ]
        for window in offsets
        for prefix in [f"{name}{window[0]}{len(window)}="]
    ]


def chunk_features(example: Example) -> list[list[str]]:
    """The templates of CRFsuite's own chunking example."""
    columns = windows("w", example.words, WORD_WINDOWS) + windows("t", example.labels["tag"], TAG_WINDOWS)
    return list(map(list, zip(*columns, strict=True)))


def word_features(example: Example) -> list[list[str]]:
    """Words and shapes from -2 to +2, and the word's affixes."""
    words = [word.lower() for word in example.words]
    shapes = [
        f"{word.istitle():d}{word.isupper():d}{any(map(str.isdigit, word)):d}{'-' in word:d}"
        for word in example.words
    ]
    columns = windows("w", words, WORD_WINDOWS) + windows("c", shapes, WORD_WINDOWS)
    for size in range(1, 5):
        columns += [
            [f"p{size}={word[:size]}" for word in words],
            [f"s{size}={word[-size:]}" for word in words],
        ]
    return list(map(list, zip(*columns, strict=True)))
