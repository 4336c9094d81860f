"""Plain text in bulk, for timing."""

from pathlib import Path

from common import read_jsonl


def newsgroup_text(data: Path, words: int) -> str:
    """Whole posts of 20 Newsgroups, until they have this many words."""
    texts = []
    for post in (
        post for split in ("train", "dev", "test") for post in read_jsonl(data, "20newsgroups", split)
    ):
        if words <= 0:
            break
        texts.append(post["text"])
        words -= len(post["text"].split())
    return "\n\n".join(texts)
