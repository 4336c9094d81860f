"""How well names are followed through a text, and what that costs. See docs/figures/names.md."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import click
from accuracy import NAME_SETS, f1, names
from analyses import by_mbsp
from common import corpus_file, data_option, print_table, read_jsonl, timed
from texts import prose

import mbsp
from mbsp.kernels.cascade._plan import run_step
from mbsp.stages.compiled import block_of
from mbsp.stages.names import NameKeeper
from mbsp.tokenizer import tokenize
from mbsp.training.evaluation.scores import percent


def pronoun_row(model: mbsp.Pipeline, items: list[dict[str, Any]]) -> list[str]:
    """A name is right if it shares a word with the nouns of the pronoun's chain."""
    counts = Counter[str]()
    for item, doc in zip(items, model.with_facts().parse_many(item["text"] for item in items), strict=True):
        subjects = {fact.subject_span.start: fact.subject for fact in doc.facts}
        for pronoun in item["pronouns"]:
            word = pronoun["text"].lower()
            name = (subjects.get(pronoun["start"]) or word).lower()
            right = name != word and not set(re.findall(r"\w+", name)).isdisjoint(pronoun["words"])
            wanted = pronoun["named"] and word in ("he", "she")
            counts.update(given=name != word, right=right, wanted=wanted, found=wanted and right)
    shares = percent(counts["right"], counts["given"]), percent(counts["found"], counts["wanted"])
    return [str(counts["given"]), *(f"{share:.1f}" for share in shares)]


def type_rows(model: mbsp.Pipeline, data: Path) -> Iterator[list[str]]:
    files = [corpus_file(data, corpus, f"{split}.conll.gz") for corpus, split in NAME_SETS]
    for title, pipeline in (("Without `names`", model.without("names")), ("With `names`", model)):
        yield [title, *(f"{f1(*names(file, partial(by_mbsp, pipeline))):.1f}" for file in files)]


def cost_row(model: mbsp.Pipeline, text: str) -> list[str]:
    """The stage alone, since its cost is less than the noise in the time of a parse."""
    rest = model.without("names")
    parse = timed(lambda: rest.run(tokenize(text)), repeats=3)
    steps = [NameKeeper().compile(block_of(parse.result)) for _ in range(3)]
    seconds = min(timed(run_step, step).cpu for step in steps)
    return [f"{1000 * parse.cpu:.0f}", f"{1000 * seconds:.1f}", f"{percent(seconds, parse.cpu):.1f}"]


@click.command()
@data_option
@click.option("--model", "path", help="A model file, instead of the English model.")
def main(data: Path, path: str | None) -> None:
    model = mbsp.load(path)
    items = read_jsonl(data, "gum-pronouns", "dev")
    print_table(["Pronouns given a name", "Precision", "Recall"], [pronoun_row(model, items)])
    print_table(["", *map(" ".join, NAME_SETS)], type_rows(model, data))
    text = "\n\n".join(prose(data))[:400_000]
    print_table(["The other stages, ms", "`names`, ms", "Percent"], [cost_row(model, text)])


if __name__ == "__main__":
    main()
