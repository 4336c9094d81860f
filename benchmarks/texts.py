"""Text that does not repeat, for timing."""

import gzip
import re
from pathlib import Path

from common import corpus_file, read_jsonl

SENTENCES_A_PARAGRAPH = 8


def prose(data: Path) -> list[str]:
    """Paragraphs of Wikipedia, from SQuAD, and of web text, from EWT train."""
    articles = (row for split in ("train", "dev", "test") for row in read_jsonl(data, "squad-wh", split))
    with gzip.open(corpus_file(data, "ud-english-ewt", "train.conllu.gz"), "rt", encoding="utf-8") as file:
        web = list(dict.fromkeys(re.findall(r"^# text = (.*)", file.read(), re.M)))
    groups = [web[at : at + SENTENCES_A_PARAGRAPH] for at in range(0, len(web), SENTENCES_A_PARAGRAPH)]
    return [" ".join(sentences) for sentences in (*(row["sentences"] for row in articles), *groups)]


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
