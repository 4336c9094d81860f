"""How fast patterns are found, beside spaCy's Matcher and beside tagging alone."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import click
from common import MBSP, data_option, load_spacy, print_table, spacy_option, timed, timed_command
from texts import prose

import mbsp

SPACY_TEXTS = 150
REPEATS = 5


def in_python(texts: list[str], words: int, word: str, spacy_model: str) -> Iterator[tuple[str, ...]]:
    """Each repeat makes its pattern and pipeline anew, so that they remember no words."""
    model = mbsp.load()

    def search(source: str) -> int:
        return sum(map(len, mbsp.Pattern(source, model).search_many(texts, threads=1)))

    def tag() -> int:
        return sum(1 for _ in mbsp.Pattern("NN", model).pipeline.parse_many(texts, threads=1))

    # They take turns, so that a busy moment does not fall on one of them.
    work: dict[str, Callable[[], int]] = {
        f"`{source}`": partial(search, source) for source in (word, f"{{NP}} {word} {{NP}}", "NP", "JJ NN")
    }
    work["tagging alone"] = tag
    rounds = [[timed(function) for function in work.values()] for _ in range(REPEATS)]
    for name, timings in zip(work, zip(*rounds, strict=True), strict=True):
        matches = "" if name == "tagging alone" else f"{timings[0].result:,}"
        yield name, matches, f"{words / min(timing.cpu for timing in timings):,.0f}"

    nlp, sample = load_spacy(spacy_model), texts[:: max(1, len(texts) // SPACY_TEXTS)]
    from spacy.matcher import Matcher

    matcher = Matcher(nlp.vocab)
    matcher.add("word", [[{"LEMMA": word}]])
    sample_words = sum(len(text.split()) for text in sample)
    for name, idle in (("spaCy with Matcher", []), ("the same without parser and ner", ["parser", "ner"])):
        timing = timed(lambda idle: sum(len(matcher(doc)) for doc in nlp.pipe(sample, disable=idle)), idle)
        yield name, "", f"{sample_words / timing.cpu:,.0f}"


def as_commands(path: Path, words: int, word: str) -> Iterator[tuple[str, ...]]:
    model = mbsp.load()
    idle = ",".join(name for name in model.names if name not in mbsp.Pattern("NN", model).pipeline.names)
    commands = {
        f"search {word}": ("search", word),
        f"search '{{NP}} {word} {{NP}}'": ("search", f"{{NP}} {word} {{NP}}"),
        "search 'JJ NN'": ("search", "JJ NN"),
        "search 'JJ NN' -f jsonl": ("search", "JJ NN", "-f", "jsonl"),
        "search 'JJ NN' -f csv": ("search", "JJ NN", "-f", "csv"),
        "search 'JJ NN' --count": ("search", "JJ NN", "--count"),
        "parse": ("parse", "--without", idle),
    }
    empty = path.with_name("empty.txt")
    empty.touch()
    for name, arguments in commands.items():
        whole, start = (
            min(
                timed_command(*MBSP, *arguments, file, "--threads", 1, "-o", "/dev/null").cpu
                for _ in range(3)
            )
            for file in (path, empty)
        )
        title = "`parse` with only the tagger" if name == "parse" else f"`{name}`"
        yield title, f"{whole:.2f}", f"{start:.2f}", f"{words / (whole - start):,.0f}"


@click.command()
@data_option
@spacy_option
@click.option("--word", default="lead", show_default=True, help="A lemma that few sentences have.")
@click.option(
    "--copies", default=5, show_default=True, help="How many times the commands' file has the text."
)
def main(data: Path, spacy_model: str, word: str, copies: int) -> None:
    """Print words a second of processor time, on one thread. A word is what stands between spaces."""
    texts = prose(data)
    words, pattern = sum(len(text.split()) for text in texts), mbsp.Pattern(word)
    sentences = sum(len(doc.sentences) for doc in mbsp.Pipeline([]).parse_many(texts))
    having = sum(len({match.sentence.start for match in found}) for found in pattern.search_many(texts))
    print(
        f"{words:,} words in {len(texts):,} texts; {having / sentences:.1%} of the sentences have {word}.\n"
    )
    print_table(("Python", "Matches", "Words a second"), in_python(texts, words, word, spacy_model))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "prose.txt"
        path.write_text("\n\n".join(texts * copies), "utf-8")
        header = ("Command", "Seconds", "Of which start-up", "Words a second after start-up")
        print_table(header, as_commands(path, words * copies, word))


if __name__ == "__main__":
    main()
