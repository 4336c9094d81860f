"""Write what a teacher says as CoNLL-U, a file at a time, so that a stopped run can resume."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import xxhash

from mbsp.errors import ModelError
from mbsp.io.files import FileKind, FilePath, atomic_write, check_output, head_of
from mbsp.training.distill import tiger
from mbsp.training.distill.passages import Passage
from mbsp.training.distill.teacher import Sentence, SpacyTeacher

SHARD_CHARACTERS = 120_000  # about 20,000 words
SHARD = FileKind("text that mbsp has had labelled", rb"# model-labelled by ")


def label(
    passages: Iterable[Passage],
    teacher: SpacyTeacher,
    folder: FilePath,
    name: str = "text",
    progress: Callable[[str], None] = lambda message: None,
) -> list[Path]:
    """Label the passages into the files NAME-000.conllu and on in `folder`, and return these.

    A file that the same teacher has already made from the same passages is kept.
    """
    shards = list(_shards(passages))
    paths = [Path(folder) / f"{name}-{number:03}.conllu" for number in range(len(shards))]
    for path in paths:
        check_output(path, SHARD)
    for number, (shard, path) in enumerate(zip(shards, paths, strict=True), 1):
        checksum = xxhash.xxh3_64_hexdigest(json.dumps([teacher.fingerprint, shard]).encode())
        header = f"# model-labelled by {teacher.name}, checksum {checksum}\n".encode()
        is_done = path.is_file() and head_of(path).startswith(header)
        progress(f"{'already labelled' if is_done else 'labelling'}: {name}, part {number} of {len(shards)}")
        if not is_done:
            data = "".join(_lines(shard, teacher)).encode()
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with atomic_write(path, SHARD) as file:
                file.write(header + data)
    return paths


def has_unknown_scheme(teacher: SpacyTeacher) -> bool:
    """Whether its parser's labels are neither UD's, nor spaCy's English ones, nor TIGER's."""
    labels = teacher.dependency_labels
    return bool(labels) and "nsubj" not in labels and not labels >= tiger.TELLING_LABELS


def _shards(passages: Iterable[Passage]) -> Iterator[list[Passage]]:
    shard: list[Passage] = []
    size = 0
    for passage in passages:
        if size >= SHARD_CHARACTERS:
            yield shard
            shard, size = [], 0
        shard.append(passage)
        size += len(passage if isinstance(passage, str) else " ".join(passage))
    if shard:
        yield shard


def _lines(shard: list[Passage], teacher: SpacyTeacher) -> Iterator[str]:
    passages = teacher.label(shard)
    words = [word for passage in passages for sentence in passage for word in sentence]
    if words and not any(word.tag or word.pos or word.entity for word in words):
        raise ModelError(f"the teacher {teacher.name} gives neither tags nor entities to learn from.")
    is_tiger = teacher.dependency_labels >= tiger.TELLING_LABELS
    keeps_trees = not has_unknown_scheme(teacher)
    for passage in filter(None, passages):
        yield "# newpar\n"
        for sentence in passage:
            if is_tiger:
                tiger.make_universal(sentence)
            yield from _rows(sentence, keeps_trees)


def _rows(sentence: Sentence, keeps_trees: bool) -> Iterator[str]:
    for number, word in enumerate(sentence, 1):
        link = (str(word.head + 1), word.label) if word.label and keeps_trees else ("", "")
        misc = [f"NER={word.entity}"] * bool(word.entity) + ["SpaceAfter=No"] * (not word.spaced)
        cells = (word.text, word.lemma, word.pos, word.tag, word.features, *link, "", "|".join(misc))
        yield "\t".join([str(number), *(cell or "_" for cell in cells)]) + "\n"
    yield "\n"
