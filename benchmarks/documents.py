"""How fast each kind of document is read, and how soon `mbsp parse` starts. See docs/figures/documents.md."""

import tempfile
from collections.abc import Iterator
from html import escape
from pathlib import Path

import click
import docx
import pandas
from common import data_option, print_table, timed
from texts import prose

from mbsp.io.documents import read_documents


def save(paragraphs: list[str], folder: Path) -> None:
    """The same paragraphs in a file of each kind."""
    for name in ("a.txt", "a.md"):
        (folder / name).write_text("\n\n".join(paragraphs), "utf-8")
    (folder / "a.html").write_text("".join(f"<p>{escape(text)}</p>" for text in paragraphs), "utf-8")
    table = pandas.DataFrame({"id": range(len(paragraphs)), "text": paragraphs})
    table.to_json(folder / "a.jsonl", orient="records", lines=True)
    table.to_csv(folder / "a.csv", index=False)
    table.to_parquet(folder / "a.parquet")
    table.to_excel(folder / "a.xlsx", index=False)
    document = docx.Document()
    for text in paragraphs:
        document.add_paragraph(text)
    document.save(str(folder / "a.docx"))


def speeds(folder: Path, words: int) -> Iterator[list[str]]:
    for path in sorted(folder.iterdir()):
        seconds = timed(lambda path: list(read_documents(path)), path, repeats=3).cpu
        yield [path.suffix, f"{words / seconds / 1e6:.1f}"]


@click.command()
@data_option
@click.option("--paragraphs", "count", default=3000)
def main(data: Path, count: int) -> None:
    found = (" ".join(part.split()) for text in prose(data) for part in text.split("\n\n"))
    paragraphs = [text for text in found if text and text.isprintable()][:count]
    words = sum(len(text.split()) for text in paragraphs)
    print(f"{len(paragraphs):,} paragraphs, {words:,} words\n")
    with tempfile.TemporaryDirectory() as name:
        save(paragraphs, Path(name))
        print_table(["File", "Million words a second"], speeds(Path(name), words))


if __name__ == "__main__":
    main()
