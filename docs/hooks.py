"""Hooks for MkDocs, which let the same text read well in a clone, in `help()` and on the site."""

import inspect
import re
import sys
import textwrap
from pathlib import Path
from typing import Any

import click
import griffe
from mkdocs.structure.files import File, Files

ROOT = Path(__file__).resolve().parents[1]
OUTSIDE = {"index.md": "README.md"} | {
    name: name for name in ("CHANGELOG.md", "models/english.md", "models/classic.md")
}
LINK_TO_SOURCE = re.compile(r"\[([^]]*)\]\((?!https?:)[^)]*(?:LICENSE|NOTICE|\.py|\.toml)\)")


class AlignedAsCode(griffe.Extension):
    """Keeps the columns of a docstring's aligned paragraphs, which Markdown would run together."""

    def on_instance(self, *, obj: griffe.Object, **_: Any) -> None:
        if obj.docstring:
            obj.docstring.value = "\n\n".join(
                textwrap.indent(paragraph, "    ") if re.search(r"\S  +\S", paragraph) else paragraph
                for paragraph in obj.docstring.value.split("\n\n")
            )


def on_pre_build(**_: Any) -> None:
    """Make code of the paragraphs of help that click is told not to wrap."""
    sys.path.append(str(ROOT))  # for a clone that is built but not installed
    from mbsp.cli import main

    context = click.Context(main)
    for name in main.list_commands(context):
        command = main.get_command(context, name)
        command.help = re.sub(r"(?s)\x08\n(.*?)(?=\n\n|$)", r"```\n\1\n```", inspect.cleandoc(command.help))


def on_files(files: Files, config: Any) -> Files:
    """Bring in the pages that stand outside docs/, without their links to files that the site lacks."""
    for page, source in OUTSIDE.items():
        text = (ROOT / source).read_text("utf-8")
        text = LINK_TO_SOURCE.sub(r"\1", re.sub(r"\]\((\.\./)?docs/", r"](\1", text))
        files.append(File.generated(config, page, content=text))
    return files


def on_page_markdown(markdown: str, page: Any, **_: Any) -> str:
    """Mend the links to those pages, and unescape the bars that a table's code needs escaped on GitHub."""
    markdown = re.sub(r"(?m)^\|.*", lambda row: row[0].replace(r"\|", "|"), markdown)
    if page.file.src_uri in OUTSIDE:
        return markdown
    return re.sub(r"\]\(\.\./((?:\.\./)?(?:models/|CHANGELOG))", r"](\1", markdown)
