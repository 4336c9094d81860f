"""Score noun clusters and is-a links against WordNet, and time `mbsp ontology`. See docs/figures/apps.md."""

import gzip
import json
import tempfile
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from statistics import mean
from typing import Any

import click
import numpy as np
from common import MBSP, corpus_file, data_option, nltk_corpus, print_table, timed_command
from texts import newsgroup_text

from mbsp.apps.ontology import Evidence, build_ontology, gather_evidence, render
from mbsp.apps.ontology.clusters import cluster_nouns, commonest_nouns
from mbsp.apps.ontology.extraction import MAX_NOUNS, NOUNS, NOUNS_PER_CLUSTER
from mbsp.tokenizer import tokenize_in_parts

WINDOWS = (1, 2, 5)
SENSES, STEPS = 3, 2
TIMED_WORDS = 4_000_000
SPLITS = ("train", "dev", "test")


def genia(data: Path) -> Iterator[str]:
    for split in SPLITS:
        text = gzip.decompress(corpus_file(data, "genia-pos", f"{split}.conll.gz").read_bytes()).decode()
        for block in text.split("\n\n"):
            if not block.startswith("-DOCSTART-"):
                yield " ".join(line.partition("\t")[0] for line in block.splitlines())


def brown() -> Iterator[str]:
    return map(" ".join, nltk_corpus("brown").sents())


@cache
def senses(noun: str) -> list[Any]:
    return list(nltk_corpus("wordnet").synsets(noun, "n"))


@cache
def neighbourhood(noun: str) -> frozenset[Any]:
    found = set(senses(noun)[:SENSES])
    for _ in range(STEPS):
        found |= {parent for synset in found for parent in synset.hypernyms()}
    return frozenset(found)


def score(groups: Sequence[Sequence[str]], nouns: Sequence[str]) -> tuple[float, float]:
    """A noun's mean share of related cluster mates, and the clusters' agreement with supersenses."""
    from sklearn.metrics import adjusted_mutual_info_score

    group_of = {noun: group for group in groups for noun in group}
    related = [
        mean([bool(neighbourhood(noun) & neighbourhood(mate)) for mate in group_of[noun] if mate != noun])
        if noun in group_of
        else 0.0
        for noun in nouns
    ]
    labels = [group_of.get(noun, [noun])[0] for noun in nouns]
    return mean(related), adjusted_mutual_info_score([senses(n)[0].lexname() for n in nouns], labels)


def compare_contexts(evidence: Evidence) -> None:
    known = (n for n in commonest_nouns(evidence.verbs, MAX_NOUNS, 5) if n.islower() and senses(n))
    nouns = list(known)[:NOUNS]
    n_clusters, rng = len(nouns) // NOUNS_PER_CLUSTER, np.random.default_rng(0)
    sources = {"Verbs and phrases": evidence.parsed_contexts(), "Verbs only": evidence.verbs}
    sources |= {f"Window of ±{width}": contexts for width, contexts in evidence.windows.items()}
    groupings = {
        name: [list(cluster.nouns) for cluster in cluster_nouns(contexts, nouns, n_clusters)]
        for name, contexts in sources.items()
    }
    groupings["Random"] = [group.tolist() for group in np.array_split(rng.permutation(nouns), n_clusters)]
    print(f"{len(nouns)} nouns in {n_clusters} clusters\n")
    scores = ((name, *score(groups, nouns)) for name, groups in groupings.items())
    print_table(
        ["Contexts", "Related mates", "Supersense AMI"],
        ([name, f"{related:.1%}", f"{agreement:.3f}"] for name, related, agreement in scores),
    )


def check_links(evidence: Evidence) -> None:
    links = build_ontology(evidence, nouns=1).links
    heads = [(evidence.heads[link.narrower].lower(), evidence.heads[link.broader].lower()) for link in links]
    known = [(low, high) for low, high in heads if low != high and senses(low) and senses(high)]
    confirmed = sum(
        any(
            not set(senses(high)).isdisjoint(path) for sense in senses(low) for path in sense.hypernym_paths()
        )
        for low, high in known
    )
    print(f"{len(links)} is-a links; of {len(known)} between WordNet's nouns, it has {confirmed}\n")


def time_command(data: Path) -> None:
    text = newsgroup_text(data, TIMED_WORDS)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "corpus.txt")
        path.write_text(text, encoding="utf-8", errors="replace")
        run = timed_command(*MBSP, "ontology", path, "--json", "--threads", 1)
    print(
        f"{len(text.split()):,} words ({json.loads(run.result)['tokens']:,} tokens) on one thread: "
        f"{run.cpu:.0f} s of CPU, {run.megabytes:.0f} MB at the peak"
    )


@click.command()
@data_option
@click.option("--picture", type=click.Path(path_type=Path), help="Draw GENIA's ontology in this SVG file.")
@click.argument("parts", nargs=-1, type=click.Choice(["speed", "genia", "brown"]))
def main(data: Path, picture: Path | None, parts: tuple[str, ...]) -> None:
    """Run these parts; by default, all."""
    if "speed" in parts or not parts:
        time_command(data)
    for name in ("genia", "brown"):
        if name in parts or not parts:
            text = "\n".join(genia(data) if name == "genia" else brown())
            batches = (batch for _, batch in tokenize_in_parts(text, tokenized=True))
            evidence = gather_evidence(batches, windows=WINDOWS, threads=1)
            print(f"{name}: {evidence.tokens:,} tokens")
            compare_contexts(evidence)
            check_links(evidence)
            if picture and name == "genia":
                picture.write_bytes(render(build_ontology(evidence), "svg"))


if __name__ == "__main__":
    main()
