"""The extractors' accuracy and speed, and the tables and figures of Amini, Zaragoza and Gallinari (2000)."""

import random
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import extraction_data as corpora
import numpy as np
import Stemmer
from common import data_option, print_table, split_option, timed
from matplotlib import rcParams
from matplotlib.figure import Figure
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer, TfidfVectorizer
from sklearn.metrics import average_precision_score, precision_recall_curve
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

import mbsp
from mbsp.extract import Labelled, class_scores, extract_many, find_spans, train
from mbsp.extract.layout import TEXT, bounds_at
from mbsp.extract.running import focused, labels_of
from mbsp.extract.scoring import span_scores
from mbsp.extract.terms import u_measure
from mbsp.pipeline import Pipeline
from mbsp.support.parallel import thread_count
from mbsp.tokenizer import tokenize_many

PAPER_METHODS = ("u-mlp", "u-hmm", "w-hmm")
GRAMMARS = {  # for highlighting and for extraction
    "none": (None, None),
    "sequence": ("I-R-I", "I-<Per-Pos-I>"),
    "duration": ("<I|R(3)>", "<I|Per(3)|Pos(3)>"),
}
RECALLS = np.linspace(0, 1, 51)

Documents = Sequence[Labelled]
Curves = Mapping[str, np.ndarray]  # precision at each of RECALLS


@dataclass(frozen=True)
class Setup:
    data: Path
    split: str
    plots: Path | None

    def load(self, corpus: Callable[[Path, str], list[Labelled]]) -> tuple[list[Labelled], list[Labelled]]:
        return corpus(self.data, "train"), corpus(self.data, self.split)

    def plot(self, number: int, panels: Mapping[str, Curves]) -> None:
        if self.plots is None:
            return
        figure = Figure(figsize=(4.6 * len(panels), 3.6), layout="constrained")
        for axes, (title, curves) in zip(
            figure.subplots(1, len(panels), squeeze=False)[0], panels.items(), strict=True
        ):
            for (name, precisions), style in zip(
                curves.items(), ("-", "--", "-.", ":", "-", "--"), strict=False
            ):
                axes.plot(RECALLS, precisions, style, label=name)
            axes.set(title=title, xlabel="Recall", ylabel="Precision", xlim=(0, 1), ylim=(0, 1.02))
            axes.legend(fontsize="small")
        rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "mbsp"})
        self.plots.mkdir(parents=True, exist_ok=True)
        figure.savefig(self.plots / f"extraction-figure-{number}.svg", metadata={"Date": None})


@cache
def english() -> Pipeline:
    return mbsp.load()


def span_f1(model: Pipeline, test: Documents) -> str:
    return f"{span_scores(test, extract_many(model, test, threads=1))['f1']:.1f}"


def curve(answers: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Interpolated precision, averaged over the columns."""
    curves = (precision_recall_curve(*pair) for pair in zip(answers.T, scores.T, strict=True))
    return np.mean(
        [
            [precisions[recalls >= least][: -1 if least == 0 else None].max() for least in RECALLS]
            for precisions, recalls, _ in curves
        ],
        axis=0,
    )


def verdict(claim: str, outcomes: Sequence[bool]) -> None:
    word = "holds" if all(outcomes) else "holds in part" if any(outcomes) else "does not hold"
    print(f"- {claim}: {word} ({sum(outcomes)} of {len(outcomes)}).")


def methods(setup: Setup) -> None:
    def row(corpus: Callable[[Path, str], list[Labelled]], method: str) -> list[str]:
        (known, test), base = setup.load(corpus), english()
        training = timed(lambda: train(known, base=base, method=method))
        model, texts = training.result, [document.text for document in known]
        extraction = timed(lambda: list(extract_many(model, texts, threads=1)), repeats=2)
        speed = sum(len(text.split()) for text in texts) / extraction.cpu
        with TemporaryDirectory() as folder:
            model.save(path := Path(folder) / "model")
            size = path.stat().st_size / 1e6
        return [
            corpus.__name__,
            method,
            span_f1(model, test),
            f"{training.cpu:.1f}",
            f"{round(speed, -3):,.0f}",
            f"{size:.1f}",
        ]

    header = ["Corpus", "Method", "Exact-span F1", "Training, s", "Words a second", "Model, MB"]
    every = product((corpora.seminars, corpora.fire, corpora.ncbi), ("mbl", *PAPER_METHODS))
    print_table(header, (row(*pair) for pair in every))


def variants(setup: Setup) -> None:
    known, test = setup.load(corpora.seminars)
    paper = {"method": "u-mlp", "features": "paper"}
    tried: list[dict[str, Any]] = [
        paper,
        paper | {"features": "u"},
        paper | {"measure": "chi-square"},
        paper | {"contexts": "documents"},
        {"method": "w-hmm", "estimate": "add-one"},
        {"method": "w-hmm", "estimate": "as-printed"},
    ]
    rows = [
        [
            " ".join(f"--{key} {value}" for key, value in options.items()),
            span_f1(train(known, base=english(), **options), test),
        ]
        for options in tried
    ]
    for stages in (["relations"], ["tagger", "lexicon"]):
        rows.append(
            [f"--without {','.join(stages)}", span_f1(train(known, base=english().without(*stages)), test)]
        )
    print_table(
        ["Options, on seminars", "Exact-span F1"], ([f"`{options}`", score] for options, score in rows)
    )


def token_results(model: Any, test: Documents) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each token's right label, its label on the best path, and its probability of each label."""
    stage, numbers = model["extractor"], {name: number for number, name in enumerate(labels_of(model), 1)}
    batch = model.without("extractor").run(tokenize_many([document.text for document in test])[0])
    bounds, scores = bounds_at(batch, TEXT), stage.scores(batch)
    answers = np.zeros(len(batch), dtype=np.int32)
    for document, first, stop in zip(test, bounds[:-1], bounds[1:], strict=True):
        starts = batch.tokens.ints["start"][first:stop]
        for span in document.spans or ():
            answers[first:stop][(starts >= span.start) & (starts < span.end)] = numbers[span.label]
    return answers, stage.decoder.path(scores, bounds), stage.decoder.marginals(scores, bounds)


def table_2(known: Documents, test: Documents) -> tuple[list[dict[str, Any]], dict[str, Curves]]:
    """Prints it with its claims. Returns the selection for highlighting, and the curves of each label."""
    rows, averages, steps = [], dict[tuple[int, str, str], float](), list[dict[str, Any]]()
    tasks = (corpora.merged(known), corpora.merged(test)), (known, test)
    curves: dict[str, dict[str, np.ndarray]] = {"R": {}, "Pos": {}, "Per": {}}
    for (name, grammars), method in product(GRAMMARS.items(), PAPER_METHODS):
        cells = []
        for task, (taught, asked) in enumerate(tasks):
            model = train(taught, base=english(), method=method, grammar=grammars[task], features="paper")
            answers, path, shares = token_results(model, asked)
            for number, label in reversed(list(enumerate(labels_of(model), 1))):
                cells.append(np.mean(path[answers == number] == number))
                if name == "duration":
                    curves[label][method.upper()] = curve((answers == number)[:, None], shares[:, [number]])
            cells.append(averages.setdefault((task, name, method), np.mean(path == answers)))
            steps = steps or model.card["extractor"]["selection"]
        rows.append([name, method.upper(), *(f"{100 * cell:.1f}" for cell in cells)])
    header = ["Grammar", "Model", "Highlighting: R", "All words", "Extraction: Pos", "Per", "All words"]
    print_table(header, rows)
    cases = list(product((0, 1), GRAMMARS))
    for better, worse in (("u-mlp", "u-hmm"), ("u-hmm", "w-hmm"), ("u-mlp", "w-hmm")):
        outcomes = [averages[*case, better] > averages[*case, worse] for case in cases]
        verdict(f"{better.upper()} above {worse.upper()}", outcomes)
    for other in ("sequence", "none"):
        pairs = product((0, 1), PAPER_METHODS)
        verdict(
            f"Duration grammar above {other}",
            [averages[t, "duration", m] > averages[t, other, m] for t, m in pairs],
        )
    print()
    return steps, dict(curves)


def tables(setup: Setup) -> None:
    known, test = ([doc for doc in part if corpora.has_both(doc)] for part in setup.load(corpora.fire))
    print(f"Table 2, phrases labelled from records ({len(known)} and {len(test)} sentences)\n")
    steps, curves = table_2(corpora.by_phrase(known), corpora.by_phrase(test))
    print("Table 2, the corpus's own spans\n")
    table_2(known, test)
    print_table(
        ["Step", "Variable", "Mutual information", "Ratio", "Selected"],
        (
            [
                n,
                s["variable"],
                f"{s['information']:.4f}",
                f"{s['ratio']:.4f}" if n > 1 else "",
                "yes" if s["selected"] else "no",
            ]
            for n, s in enumerate(steps, 1)
        ),
    )
    setup.plot(8, {"Highlighting, <I|R(3)>": curves["R"]})
    setup.plot(9, {"Position, <I|Per(3)|Pos(3)>": curves["Pos"], "Person": curves["Per"]})


def bag_scores(known: Documents, test: Documents) -> dict[str, np.ndarray]:
    """[text, class] for naive Bayes and the mean U-measure, over stems seen thrice, bar stop words."""
    stemmer = Stemmer.Stemmer("english", 500_000)

    def terms(text: str) -> list[str]:
        return stemmer.stemWords(
            [w for w in re.findall(r"\w\w+", text.lower()) if w not in ENGLISH_STOP_WORDS]
        )

    vectorizer, labels = CountVectorizer(analyzer=terms), np.array([document.label for document in known])
    counts = vectorizer.fit_transform(document.text for document in known)
    common = np.flatnonzero(counts.sum(axis=0).A1 >= 3)
    counts, asked = counts[:, common], vectorizer.transform(document.text for document in test)[:, common]
    joint = MultinomialNB().fit(counts, labels).predict_joint_log_proba(asked)
    # Log odds order documents as probabilities do, and are not rounded to 1.
    others = [
        np.logaddexp.reduce(np.delete(joint, number, axis=1), axis=1) for number in range(joint.shape[1])
    ]
    members, present = (
        (labels[:, None] == np.unique(labels)).astype(np.float32),
        (counts > 0).astype(np.float32),
    )
    u = u_measure(present.T @ members, present.sum(axis=0).A1[:, None], members.sum(axis=0), members.sum())
    return {
        "Naive Bayes": joint - np.transpose(others),
        "Mean U-measure": asked @ u / np.maximum(asked.sum(axis=1).A, 1),
    }


def newsgroups(setup: Setup) -> None:
    known, test = setup.load(corpora.newsgroups)
    scores = bag_scores(known, test)
    for method in ("svm", *PAPER_METHODS[::-1]):
        scores[f"mbsp rank, {method}"] = class_scores(
            train(known, base=english(), method=method), test, threads=1
        )
    labels = np.array([document.label for document in test])
    answers = labels[:, None] == np.unique(labels)
    precisions = {name: average_precision_score(answers, found) for name, found in scores.items()}
    accuracies = {
        name: np.mean(found.argmax(axis=1) == answers.argmax(axis=1)) for name, found in scores.items()
    }
    print_table(
        ["20 Newsgroups", "Mean average precision", "Accuracy"],
        ([name, f"{100 * precisions[name]:.1f}", f"{100 * accuracies[name]:.1f}"] for name in scores),
    )
    verdict("Mean U-measure above naive Bayes", [precisions["Mean U-measure"] > precisions["Naive Bayes"]])
    print()
    setup.plot(5, {"Routing 20 Newsgroups": {name: curve(answers, found) for name, found in scores.items()}})


def svm_row(name: str, known: Documents, test: Documents) -> list[str]:
    """Accuracy and mean average precision of the default ranker, and of scikit-learn in two settings."""
    labels = np.array([document.label for document in test])
    answers = labels[:, None] == np.unique(labels)
    scores = [class_scores(train(known, base=english()), test, threads=1)]
    for sublinear in (False, True):
        vectorizer = TfidfVectorizer(sublinear_tf=sublinear)
        machine = LinearSVC(random_state=0).fit(
            vectorizer.fit_transform(document.text for document in known),
            [document.label for document in known],
        )
        margins = machine.decision_function(vectorizer.transform(document.text for document in test))
        scores.append(margins if margins.ndim == 2 else np.stack([-margins, margins], axis=1))
    accuracies = (np.mean(found.argmax(axis=1) == answers.argmax(axis=1)) for found in scores)
    precisions = (average_precision_score(answers, found) for found in scores)
    cells = (f"{100 * a:.1f} ({100 * p:.1f})" for a, p in zip(accuracies, precisions, strict=True))
    return [name, f"{len(known):,}", *cells]


def sizes(setup: Setup) -> None:
    known, test = setup.load(corpora.newsgroups)
    random.Random(0).shuffle(known)

    def row(name: str, prefix: str, size: int) -> list[str]:
        own, asked = ([d for d in part if d.required_label().startswith(prefix)] for part in (known, test))
        return svm_row(name, own[:size], asked)

    tasks = [("All 20", "", size) for size in (200, 1131, len(known))]
    tasks += [("5 on computers", "comp.", 100), ("5 on computers", "comp.", len(known))]
    tasks += [("2 on hardware", "comp.sys.", 40), ("2 on hardware", "comp.sys.", len(known))]
    header = ["Newsgroups", "Training posts", "mbsp", "TF-IDF and LinearSVC", "With sublinear_tf"]
    print_table(header, (row(*task) for task in tasks))


def one_document(setup: Setup) -> None:
    """Seminars and posts, each joined into one text."""

    def row(corpus: Callable[[Path, str], list[Labelled]], copies: int) -> list[str]:
        known, test = setup.load(corpus)
        model, text = (
            train(known[::3], base=english()),
            "\n\n".join([document.text for document in test] * copies),
        )
        one, every = (timed(partial(find_spans, model, text, threads=threads)) for threads in (1, None))
        if one.result != every.result:
            raise click.ClickException("the spans depend on the number of threads.")
        return [corpus.__name__, f"{len(text.split()):,}", f"{one.wall:.2f}", f"{every.wall:.2f}"]

    header = ["One document", "Words", "Seconds on one thread", f"On {thread_count(None)}"]
    print_table(header, (row(corpora.seminars, 20), row(corpora.newsgroups, 1)))


def covered(documents: Documents) -> np.ndarray:
    """For each word, whether it starts inside a span."""
    return np.array(
        [
            any(span.start <= word.start() < span.end for span in document.spans or ())
            for document in documents
            for word in re.finditer(r"\S+", document.text)
        ]
    )


def routing(setup: Setup) -> None:
    known, test = setup.load(corpora.fire)
    classed = [Labelled(d.id, d.text, None, "relevant" if corpora.has_both(d) else "other") for d in known]
    answers = np.array([[corpora.has_both(document)] for document in test])
    scores = {"Naive Bayes": bag_scores(classed, test)["Naive Bayes"][:, 1:]}
    relevant = [document for document in test if corpora.has_both(document)]
    wanted, highlights = covered(relevant), {}
    for method in ("svm", "u-mlp", "w-hmm"):
        model, name = train(classed, base=english(), method=method), f"{method.upper()}, from classes"
        scores[name] = class_scores(model, test, threads=1)[:, 1:]
        found = covered(list(extract_many(focused(model, "relevant"), relevant, threads=1)))
        highlights[name] = [f"{100 * np.mean(wanted[found]):.1f}", f"{100 * np.mean(found[wanted]):.1f}"]
    for method in ("u-mlp", "mbl"):
        model = train(known, base=english(), method=method)
        scores[f"{method.upper()}, from spans"] = class_scores(model, test, threads=1).sum(
            axis=1, keepdims=True
        )
    precisions = {name: average_precision_score(answers, found) for name, found in scores.items()}
    print_table(
        ["FIRE sentences", "Average precision", "Highlighted words: precision", "Recall"],
        ([name, f"{100 * value:.1f}", *highlights.get(name, ["", ""])] for name, value in precisions.items()),
    )
    print(f"Relevant: {answers.mean():.1%} of sentences, and {wanted.mean():.1%} of their words.\n")
    verdict(
        "U-MLP from classes above naive Bayes",
        [precisions["U-MLP, from classes"] > precisions["Naive Bayes"]],
    )
    print()
    setup.plot(6, {"Routing FIRE sentences": {name: curve(answers, found) for name, found in scores.items()}})


PARTS = {
    part.__name__: part for part in (methods, variants, tables, sizes, newsgroups, routing, one_document)
}


@click.command(help=__doc__)
@data_option
@split_option
@click.option("--only", type=click.Choice(list(PARTS)), multiple=True, help="Run just this part.")
@click.option("--plots", type=click.Path(file_okay=False, path_type=Path), help="The folder for the figures.")
def main(data: Path, split: str, only: tuple[str, ...], plots: Path | None) -> None:
    for name in only or PARTS:
        PARTS[name](Setup(data, split, plots))


if __name__ == "__main__":
    main()
