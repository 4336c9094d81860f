"""Score `mbsp ask` beside a keyword baseline, and time it on a million words. See docs/figures/apps.md."""

import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from statistics import mean, median, quantiles, stdev
from typing import NamedTuple

import click
from common import data_option, print_table, read_jsonl, split_option, timed
from texts import newsgroup_text

import mbsp
from mbsp.apps.ask import Index, Question, Step
from mbsp.apps.ask.index import ANSWERS, SENTENCES
from mbsp.apps.ask.keys import keys_of

EXTRA_WORDS = 5
TIMED_WORDS, TIMED_QUESTIONS = 1_000_000, 200
ENTITY_TYPES = {
    "person": ("PERSON", "ORG"),
    "organisation": ("ORG",),
    "place": ("LOC",),
    "date": ("DATE", "TIME"),
    "money": ("MONEY",),
}


class Pool(NamedTuple):
    text: str
    tokenized: bool
    questions: list[tuple[str, list[str]]]  # each with its gold answers


def squad(data: Path, split: str) -> Iterator[Pool]:
    for _, group in groupby(read_jsonl(data, "squad-wh", split), lambda row: row["doc"]):
        rows = list(group)
        questions = [(entry["question"], entry["answers"]) for row in rows for entry in row["questions"]]
        yield Pool("\n\n".join(" ".join(row["sentences"]) for row in rows), False, questions)


def trecqa(data: Path, split: str) -> Iterator[Pool]:
    for row in read_jsonl(data, "trecqa", split):
        if row["answers"]:
            text = "\n\n".join(" ".join(candidate["tokens"]) for candidate in row["candidates"])
            yield Pool(text, True, [(" ".join(row["question"]), row["answers"])])


def is_right(answer: str, golds: Sequence[str]) -> bool:
    own, *others = (re.findall(r"\w+", text.lower()) for text in (answer, *golds))
    return any(
        f" {' '.join(gold)} " in f" {' '.join(own)} " and len(own) <= len(gold) + EXTRA_WORDS
        for gold in others
    )


def reciprocal_rank(answers: Sequence[str], golds: Sequence[str]) -> float:
    return next((1 / rank for rank, answer in enumerate(answers[:ANSWERS], 1) if is_right(answer, golds)), 0)


def baseline(index: Index, parser: mbsp.Pipeline, question: Question) -> list[str]:
    """From each keyword hit in turn, the first entity of the right type that is not in the question."""
    types, answers = ENTITY_TYPES.get(question.kind), []
    hits = index.search(question, SENTENCES)[1][: 2 * ANSWERS]
    for sentence in parser.parse_words(hit.words for hit in hits).sentences:
        found = [entity.tokens for entity in sentence.entities if not types or entity.type in types]
        if question.kind in ("number", "amount"):
            found = [[token] for token in sentence if token.tag == "CD"]
        new = (own for own in found if any(set(keys_of(t.lemma or "")) - set(question.keys) for t in own))
        answers += [" ".join(token.text for token in next(new, []))]
    return list(dict.fromkeys(filter(None, answers)))


def score(data: Path, split: str, parser: mbsp.Pipeline) -> None:
    rows, asked, right = [], Counter[Step | None](), Counter[Step | None]()
    for name, pools in (("trecqa", trecqa), ("squad-wh", squad)):
        ours, theirs = [], []
        for pool in pools(data, split):
            with Index(pipeline=parser, threads=1) as index:
                index.add_text(pool.text, tokenized=pool.tokenized)
                for question, golds in pool.questions:
                    reply = index.ask(question)
                    ours.append(reciprocal_rank([answer.text for answer in reply.answers], golds))
                    theirs.append(reciprocal_rank(baseline(index, parser, reply.question), golds))
                    step = reply.answers[0].step if reply.answers else None
                    asked[step] += 1
                    right[step] += ours[-1] == 1
        margin = 1.96 * stdev(ours) / len(ours) ** 0.5
        firsts = [f"{ranks.count(1) / len(ranks):.0%}" for ranks in (ours, theirs)]
        rows.append([name, len(ours), f"{mean(ours):.3f} ± {margin:.2f}", f"{mean(theirs):.3f}", *firsts])
    print_table(["Corpus", "Questions", "MRR", "Baseline MRR", "First right", "Baseline first right"], rows)
    print_table(
        ["First answer's match", "Questions", "Right"],
        [[f"`{s.name.lower()}`", asked[s], f"{right[s] / max(asked[s], 1):.0%}"] for s in Step]
        + [["no answer", asked[None], ""]],
    )


def time_questions(data: Path, split: str, parser: mbsp.Pipeline) -> None:
    pools = list(squad(data, split))
    articles = "\n\n".join(pool.text for pool in pools)
    questions = [question for pool in pools for question, _ in pool.questions]
    with tempfile.TemporaryDirectory() as folder:
        path, database = Path(folder, "texts.txt"), Path(folder, "index.db")
        posts = newsgroup_text(data, TIMED_WORDS - len(articles.split()))
        path.write_text(f"{articles}\n\n{posts}", encoding="utf-8", errors="replace")
        with Index(database, parser, threads=1) as index:
            building, checking = (timed(index.update, path).cpu for _ in range(2))
            sample = questions[:: max(len(questions) // TIMED_QUESTIONS, 1)]
            costs = [1000 * timed(index.ask, question).cpu for question in sample]
        rows = [
            ["Building the index", f"{building:.1f} s, {database.stat().st_size / 1e6:.0f} MB"],
            ["Checking that it is up to date", f"{1000 * checking:.0f} ms"],
            ["A question: median", f"{median(costs):.0f} ms"],
            ["A question: 95th percentile", f"{quantiles(costs, n=20)[-1]:.0f} ms"],
            [f"A question: slowest of {len(costs)}", f"{max(costs):.0f} ms"],
        ]
    print_table(["On a million words", "CPU time"], rows)


@click.command()
@data_option
@split_option
@click.argument("parts", nargs=-1, type=click.Choice(["quality", "speed"]))
def main(data: Path, split: str, parts: tuple[str, ...]) -> None:
    """Run these parts; by default, both."""
    parser = mbsp.load()
    for name, run in (("quality", score), ("speed", time_questions)):
        if name in parts or not parts:
            run(data, split, parser)


if __name__ == "__main__":
    main()
