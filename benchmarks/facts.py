"""How whole, how true, how well calibrated and how fast facts are. See docs/figures/facts.md."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
from common import (
    MBSP,
    corpus_file,
    data_option,
    load_spacy,
    print_table,
    read_jsonl,
    spacy_option,
    timed,
    timed_command,
)
from texts import prose

import mbsp
from mbsp.corpus.reading import read_corpus
from mbsp.data.corpus import Example
from mbsp.doc.facts import Fact
from mbsp.doc.views import Token
from mbsp.training.evaluation.scores import percent

FORMS_OF_BE = {"be", "is", "am", "are", "was", "were", "been", "being"}
SAYING = ("said", "told", "added", "adds", "says")
BANDS = (0.0, 0.6, 0.7, 0.8, 0.9, 1.001)
PEER_SHARE = 16  # spaCy gets every sixteenth paragraph.


def shared_words(gold: Sequence[str], found: Sequence[str]) -> tuple[float, float]:
    """CaRB's precision and recall of one tuple: words in common, slot by slot."""
    wanted, given = (
        [words[1].split(), words[0].split(), " ".join(words[2:]).split()] for words in (gold, found)
    )
    orders = (
        [given, [given[0], given[2], given[1]]] if given[2] and any(v in gold[1] for v in SAYING) else [given]
    )
    scores = [(0.0, 0.0)]
    for order in orders:
        common = [(Counter(a) & Counter(b)).total() for a, b in zip(wanted, order, strict=True)]
        common[0] += order[0].count("be") > wanted[0].count("be") and not FORMS_OF_BE.isdisjoint(wanted[0])
        counted = [slot for slot, expected in zip(order, wanted, strict=True) if expected]
        if common[0] and all(counted):
            scores.append((sum(common) / sum(map(len, counted)), sum(common) / sum(map(len, wanted))))
    return max(scores)


def carb_row(model: mbsp.Pipeline, items: list[dict[str, Any]]) -> list[str]:
    """Recall takes each tuple's best fact. Precision pairs them off, the best first."""
    precision = recall = found = 0.0
    for item, doc in zip(items, model.parse_many(item["text"] for item in items), strict=True):
        facts = [fact.words for fact in doc.facts]
        scores = [[shared_words(gold, fact) for fact in facts] for gold in item["tuples"]]
        recall += sum(max((r for _, r in row), default=0) for row in scores)
        pairs = sorted((-p, i, j) for i, row in enumerate(scores) for j, (p, _) in enumerate(row))
        while pairs:
            precision -= pairs[0][0]
            pairs = [pair for pair in pairs if pair[1] != pairs[0][1] and pair[2] != pairs[0][2]]
        found += len(facts)
    p, r = percent(precision, found), percent(recall, sum(len(item["tuples"]) for item in items))
    return [f"{value:.1f}" for value in (p, r, 2 * p * r / (p + r))]


def status_row(model: mbsp.Pipeline, items: list[dict[str, Any]]) -> list[str]:
    """A clause without a fact is wrong. Possible and reported are both "open"."""
    right, total, wrongly_asserted = Counter[str](), Counter[str](), 0
    for item, doc in zip(items, model.parse_many(item["text"] for item in items), strict=True):
        statuses = {fact.status for fact in doc.facts if fact.verb and fact.verb.start == item["verb_start"]}
        given = {status if status in ("asserted", "negated") else "open" for status in statuses}
        total[item["status"]] += 1
        right[item["status"]] += given == {item["status"]}
        wrongly_asserted += "asserted" in given and item["status"] != "asserted"
    shares = [percent(right[status], total[status]) for status in ("asserted", "negated", "open")]
    safe = 100 - percent(wrongly_asserted, total["negated"] + total["open"])
    return [f"{value:.1f}" for value in (*shares, sum(shares) / 3, safe)]


def agrees(fact: Fact, verb: Token, example: Example, first: int) -> bool:
    """Whether the treebank ties a fact's subject and object to its verb, or to a verb above that."""
    dependents, governors = defaultdict[int, set[int]](set), {}
    for layer in ("relation", "attachment", "link"):
        for head, dependent, kind in example.links[layer]:
            dependents[head].update([dependent] * (kind != "ADV" or layer == "link"))
            governors.update({dependent: head} if layer == "link" else {})

    def words(span: Any, head: Any, before: int = 0) -> set[int]:
        return set(range(span[0].index - first - before, head.index - first + 1))

    verbs = [verb.index - first]
    while verbs[-1] in governors and len(verbs) < 4:
        verbs.append(governors[verbs[-1]])
    has_subject = any(link.head == verbs[0] and link.type == "SBJ" for link in example.links["relation"])
    is_relative = any(link[1:] == (verbs[0], "REL") for link in example.links["link"])
    lent = {word for above in verbs[1:] for word in (above, *dependents[above])}
    near = dependents[verbs[0]] | (lent if not has_subject else set(verbs[1:2] * is_relative))
    parts = [(fact.subject_span, fact.subject_head), (fact.object_span, fact.object_head)]
    for word in list(near):  # later conjuncts
        near |= {d for h, d, kind in example.links["link"] if kind == "CONJ" and h in near and d > word}
    return all(words(span, head, before=1) & near for span, head in parts if head)


def judged(model: mbsp.Pipeline, treebank: Path) -> Iterator[tuple[float, bool]]:
    """The confidence of each fact that has a verb, and whether it agrees with the treebank."""
    examples = [example for example in read_corpus(treebank) if "link" in example.links]
    doc = model.parse_words(example.words for example in examples)
    for example, sentence in zip(examples, doc.sentences, strict=True):
        first = sentence[0].index
        yield from ((f.confidence, agrees(f, f.verb, example, first)) for f in sentence.facts if f.verb)


def calibration_rows(scored: list[tuple[float, bool]]) -> Iterator[list[str]]:
    for low, high in pairwise(BANDS):
        band = [pair for pair in scored if low <= pair[0] < high]
        means = (percent(sum(column), len(band)) for column in zip(*band, strict=True))
        yield [f"{low:.1f} to {high:.1f}", f"{len(band):,}", *(f"{mean:.0f}" for mean in means)]


def speed_rows(path: str | None, paragraphs: list[str], spacy_model: str) -> Iterator[list[str]]:
    def count(texts: list[str]) -> int:
        return sum(len(text.split()) for text in texts)

    peer, share, model = load_spacy(spacy_model), paragraphs[::PEER_SHARE], mbsp.load(path)
    base = count(share) / timed(lambda: list(peer.pipe(share)), repeats=2).cpu
    yield ["spaCy small, `nlp.pipe`", f"{base:,.0f}", "1"]
    finder = model.with_facts()
    works = {
        "`parse_many`, without facts": lambda: list(model.parse_many(paragraphs, threads=1)),
        "`parse_many`, then `doc.facts`": lambda: [d.facts for d in model.parse_many(paragraphs, threads=1)],
        "the same after `with_facts()`": lambda: [d.facts for d in finder.parse_many(paragraphs, threads=1)],
        "`parse` and `doc.facts`, a paragraph a call": lambda: [
            model.parse(text).facts for text in paragraphs
        ],
    }
    rates = {name: count(paragraphs) / timed(work, repeats=3).cpu for name, work in works.items()}
    with TemporaryDirectory() as folder:
        (file := Path(folder) / "prose.txt").write_text("\n\n".join(paragraphs * 4), encoding="utf-8")
        command = [
            *MBSP,
            "facts",
            file,
            "--threads",
            1,
            "-o",
            Path(folder) / "out",
            *(["--model", path] if path else []),
        ]
        for options in (
            ["-f", "jsonl"],
            ["-f", "jsonl", "--predicate", "buy|acquire"],
            ["-f", "jsonl", "--count"],
        ):
            seconds = min(timed_command(*command, *options).cpu for _ in range(2))
            rates[f"`mbsp facts {' '.join(options)}`".replace("|", r"\|")] = 4 * count(paragraphs) / seconds
    yield from ([name, f"{rate:,.0f}", f"{rate / base:.0f}"] for name, rate in rates.items())


@click.command()
@data_option
@spacy_option
@click.option("--model", "path", help="A model file, instead of the English model.")
@click.option("--speed/--no-speed", default=True)
def main(data: Path, spacy_model: str, path: str | None, speed: bool) -> None:
    model = mbsp.load(path).with_facts()
    print_table(["Precision", "Recall", "F1"], [carb_row(model, read_jsonl(data, "carb", "dev"))])
    titles = ["Asserted", "Negated", "Open", "Mean", "Not wrongly asserted"]
    print_table(titles, [status_row(model, read_jsonl(data, "veridicality", "dev"))])
    scored = list(judged(model, corpus_file(data, "ud-english-gum", "dev.conllu.gz")))
    print_table(["Confidence", "Facts", "Mean confidence", "Agree"], calibration_rows(scored))
    if speed:
        print_table(["", "Words a second", "Times spaCy"], speed_rows(path, prose(data), spacy_model))


if __name__ == "__main__":
    main()
