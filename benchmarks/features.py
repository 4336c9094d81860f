"""Time every feature through the API, the command line and the server. See docs/figures/speed.md."""

import json
import subprocess
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import knn_data
from common import MBSP, corpus_file, data_option, print_table, timed
from server import Server, serving
from texts import newsgroup_text, prose

import mbsp
from mbsp import extract
from mbsp.apps.ask import Index
from mbsp.apps.compress import Compressor
from mbsp.apps.ontology import extract_ontology
from mbsp.formats import FORMATS
from mbsp.optimize import optimize

Row = list[str]

SHORT_TEXTS = 100_000
REQUEST_CHARACTERS = 500_000
QUESTION = "Who founded the company?"


@dataclass(frozen=True)
class Input:
    """One long text in a text file, or many short ones in JSON Lines."""

    texts: list[str]
    path: Path

    @classmethod
    def of(cls, texts: list[str], path: Path) -> "Input":
        lines = (json.dumps({"id": number, "text": text}) for number, text in enumerate(texts))
        path.write_text("\n".join(lines if path.suffix == ".jsonl" else texts), encoding="utf-8")
        return cls(texts, path)

    @property
    def is_small(self) -> bool:
        return self.path.stat().st_size < 100_000


def shown_time(work: Callable[[], object], repeats: int = 1) -> str:
    seconds = timed(work, repeats=repeats).wall
    return f"{seconds:.2f} s" if seconds >= 0.1 else f"{1000 * seconds:.2f} ms"


def command(*arguments: object) -> None:
    subprocess.run(
        [*MBSP, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True
    )


def parsed(texts: list[str]) -> Iterable[mbsp.Doc]:
    return mbsp.parse_many(texts) if len(texts) > 1 else [mbsp.parse(texts[0])]


def walk(texts: list[str]) -> int:
    docs: Any = parsed(texts)
    return sum(
        sum(len(t.text + t.tag + t.lemma) for t in doc)
        + sum(len(c.text) for c in doc.chunks)
        + len(doc.triples)
        for doc in docs
    )


def ask(texts: list[str]) -> None:
    with Index() as index:
        index.add_text("\n\n".join(texts))
        index.ask(QUESTION)


def post(server: Server, path: str, texts: list[str]) -> None:
    server.disconnect()  # The server has closed an idle connection.
    if len(texts) > 1:
        for start in range(0, len(texts), 1000):
            server.post((f"{path}-many", {"texts": texts[start : start + 1000]}))
    else:
        for start in range(0, len(texts[0]), REQUEST_CHARACTERS):
            server.post((path, {"text": texts[0][start : start + REQUEST_CHARACTERS]}))


def text_features(inputs: list[Input], fields: Path, classes: Path, server: Server) -> Iterator[Row]:
    def row(name: str, interface: str, work: Callable[[Input], object], sizes: int = 3) -> Row:
        cells = [shown_time(partial(work, each), 3 if each.is_small else 1) for each in inputs[:sizes]]
        return [name, interface, *cells, *[""] * (len(inputs) - sizes)]

    def by_command(name: str, *arguments: object, sizes: int = 3) -> Row:
        return row(name, "CLI", lambda given: command(*arguments, given.path), sizes)

    def formatted(name: str, given: Input) -> list[str]:
        return [doc.format(name) for doc in parsed(given.texts)]

    for name in FORMATS:
        sizes = 4 if name == "jsonl" else 3
        yield row(f"parse, {name}", "API", partial(formatted, name), sizes)
        yield by_command(f"parse, {name}", "parse", "--format", name, sizes=sizes)
    yield by_command("parse, jsonl, one thread", "parse", "--format", "jsonl", "--threads", 1, sizes=4)
    yield row("parse, JSON", "server", lambda given: post(server, "/parse", given.texts), 4)
    yield row("parse and walk the Doc", "API", lambda given: walk(given.texts), 4)
    yield row("facts", "API", lambda given: [doc.facts for doc in parsed(given.texts)], 4)
    yield by_command("facts", "facts", "--format", "jsonl", sizes=4)
    yield by_command("search", "search", "{NP} lead {NP}", sizes=4)
    yield row("explain every word", "API", lambda given: mbsp.explain(given.texts[0]), 2)
    yield by_command("explain every word", "explain", sizes=2)
    yield row("explain every word", "server", lambda given: post(server, "/explain", given.texts), 1)
    extractor, ranker = mbsp.load(fields), mbsp.load(classes)
    yield row("extract", "API", lambda given: list(extract.extract_many(extractor, given.texts)), 4)
    yield by_command("extract", "extract", "run", "--model", fields, sizes=4)
    yield row("extract", "server", lambda given: post(server, "/extract", given.texts))
    yield row("rank", "API", lambda given: extract.class_scores(ranker, given.texts), 4)
    yield by_command("rank", "rank", "--model", classes, sizes=4)
    yield row("index and ask", "API", lambda given: ask(given.texts))
    yield by_command("index and ask", "ask", QUESTION)
    yield row("ontology", "API", lambda given: extract_ontology(given.texts), 4)
    yield by_command("ontology", "ontology")
    yield row("compress", "API", lambda given: Compressor().compress(given.texts[0], rate=0.7))
    yield by_command("compress", "compress")


def learning_features(data: Path, folder: Path) -> Iterator[Row]:
    """On CoNLL-2000 train and its windows, cut to a page and whole."""
    whole = list(mbsp.read_corpus(corpus_file(data, "conll2000", "train.txt.gz")))
    test = list(knn_data.chunk_windows(corpus_file(data, "conll2000", "test.txt.gz")))
    rows: dict[tuple[str, str], Row] = {}
    for sentences in (whole[:20], whole):
        corpus, model, size = folder / "corpus.txt", folder / "model", sum(len(s.words) for s in sentences)
        columns = (zip(s.words, s.labels["tag"], s.labels["chunk"], strict=True) for s in sentences)
        corpus.write_text("\n\n".join("\n".join(map(" ".join, lines)) for lines in columns), encoding="utf-8")
        train = list(islice(knn_data.chunk_windows(corpus_file(data, "conll2000", "train.txt.gz")), size))
        windows, queries = (
            knn_data.write(folder / "train", train),
            knn_data.write(folder / "test", test[:size]),
        )
        works: dict[tuple[str, str], Callable[[], object]] = {
            ("train", "API"): partial(mbsp.train, corpus),
            ("train", "CLI"): partial(command, "train", corpus, "-o", model),
            ("evaluate", "API"): partial(mbsp.evaluate, corpus, model),
            ("evaluate", "CLI"): partial(command, "evaluate", corpus, "--model", model),
            ("adapt", "API"): partial(mbsp.adapt, corpus=corpus),
            ("adapt", "CLI"): partial(command, "adapt", corpus, "-o", model),
            ("timbl", "CLI"): partial(command, "timbl", "-f", windows, "-t", queries, "-o", folder / "out"),
            ("estimator", "API"): partial(fit_and_predict, train, test[:size]),
            ("optimize, 10 candidates", "API"): partial(optimize, windows, evaluations=10),
            ("optimize, 10 candidates", "CLI"): partial(command, "optimize", windows, "--evaluations", 10),
        }
        for key, work in works.items():
            rows.setdefault(key, [*key]).append(shown_time(work, 1 if sentences is whole else 2))
    return iter(rows.values())


def fit_and_predict(train: list[Row], test: list[Row]) -> None:
    classifier = mbsp.MemoryBasedClassifier().fit([row[:-1] for row in train], [row[-1] for row in train])
    classifier.predict([row[:-1] for row in test])


@click.command()
@data_option
@click.option("--words", default=2_000_000, help="The size of the long text.")
def main(data: Path, words: int) -> None:
    with TemporaryDirectory() as name:
        folder, page, posts = Path(name), " ".join(prose(data)[:10]).split(), newsgroup_text(data, words)
        lines = (line for line in dict.fromkeys(posts.splitlines()) if line.count(" ") >= 5)
        inputs = [
            Input.of(
                ["The woman who founded the company will give Mary a book on Monday."], folder / "a.txt"
            ),
            Input.of([" ".join(page[:500])], folder / "b.txt"),
            Input.of([posts], folder / "c.txt"),
            Input.of(list(islice(lines, SHORT_TEXTS)), folder / "d.jsonl"),
        ]
        fields, classes = folder / "fields", folder / "classes"
        command("extract", "train", corpus_file(data, "cmu-seminars", "dev.jsonl.gz"), "-o", fields)
        command("extract", "train", corpus_file(data, "20newsgroups", "dev.jsonl.gz"), "-o", classes)
        with serving("--extractor", str(fields)) as server:
            sizes = ["A sentence", "500 words", f"{words:,} words", f"{len(inputs[3].texts):,} short texts"]
            print_table(["", "Through", *sizes], text_features(inputs, fields, classes, server))
        print_table(["", "Through", "A page", "211,727 words"], learning_features(data, folder))


if __name__ == "__main__":
    main()
