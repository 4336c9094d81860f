"""Hooks for MkDocs. They bring in the pages that stand outside docs/, so that links work in a clone too."""

import re
from pathlib import Path
from typing import Any

from mkdocs.structure.files import File, Files

OUTSIDE = {"index.md": "README.md"} | {
    name: name for name in ("CHANGELOG.md", "models/english.md", "models/classic.md")
}


def on_files(files: Files, config: Any) -> Files:
    for page, source in OUTSIDE.items():
        text = (Path(config.docs_dir).parent / source).read_text("utf-8")
        files.append(File.generated(config, page, content=re.sub(r"\]\((\.\./)?docs/", r"](\1", text)))
    return files


def on_page_markdown(markdown: str, page: Any, **_: Any) -> str:
    if page.file.src_uri in OUTSIDE:
        return markdown
    return re.sub(r"\]\(\.\./((?:\.\./)?(?:models/|CHANGELOG))", r"](\1", markdown)
