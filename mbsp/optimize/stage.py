"""Tune one stage of the cascade on an annotated corpus, or compare two settings of it."""

import tomllib
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import tomli_w
import xxhash

from mbsp.corpus.reading import read_corpus
from mbsp.data.corpus import Example
from mbsp.errors import InputError
from mbsp.io.files import FilePath
from mbsp.learn.folds import Rows
from mbsp.learn.labeling.settings import LabelerSettings
from mbsp.optimize.comparison import check_folds, cross_validate
from mbsp.optimize.problem import Candidate, Gene, Genome, HeldOut, Outcomes
from mbsp.optimize.search import HELD_OUT_SHARE, Report, Search
from mbsp.optimize.stage_space import StageSpace
from mbsp.optimize.workbench import Workbench, stage_type_of
from mbsp.pipeline import Pipeline, as_pipeline
from mbsp.stages.sequence import SequenceStage
from mbsp.training.evaluation.run import evaluate
from mbsp.training.settings import StageSettings, read_tables

WORDS_PER_SECOND, LEAST_WORDS = 500, 5000
FEWEST_SENTENCES, LONGEST_RUN = 20, 40

Tables = FilePath | Mapping[str, Any] | None


class StageProblem:
    n_rounds, held_out_cost = 1, 1.5

    def __init__(self, bench: Workbench, start: LabelerSettings, held_out: Sequence[Example]) -> None:
        self._bench, self._held_out, self._kind = bench, held_out, bench.stage_type.kind
        self._space = StageSpace(self._kind, start, issubclass(bench.stage_type, SequenceStage))
        self.genes: Sequence[Gene] = self._space.genes
        # The earlier stages count too, through the columns that they leave.
        columns = [bench.answers, *(bench.frame.columns[name] for name in sorted(bench.frame.columns))]
        digest = xxhash.xxh3_64()
        for column in columns:
            digest.update(column.names.hashes[column.codes].data)
        self.fingerprint = f"{self._kind} {digest.hexdigest()}"
        self.measure = "accuracy"

    def seeds(self) -> Sequence[Mapping[str, Any]]:
        return self._space.seeds()

    def candidate(self, genome: Genome) -> Candidate | None:
        return self._space.candidate(genome)

    def _read(self, settings: str) -> LabelerSettings:
        return LabelerSettings.read(tomllib.loads(settings)[self._kind], f"[{self._kind}]")

    def loss(self, settings: str, round_number: int) -> float:
        return self._bench.train(self._read(settings))[1]

    def held_out(self, settings: str) -> HeldOut:
        """The score is that of `mbsp evaluate` where it has one, and else the share of right decisions."""
        stage, _ = self._bench.train(self._read(settings))
        outcomes = self._bench.outcomes(stage, self._held_out)
        scores = evaluate(self._held_out, Pipeline([*self._bench.earlier, stage]))
        for measure in scores.keys() & {f"{stage.layer}_accuracy", f"{stage.layer}_f1"}:
            self.measure = measure
            return HeldOut(scores[measure], outcomes)
        return HeldOut(100 * int(outcomes.sum()) / max(len(outcomes), 1), outcomes)


def optimize_stage(
    corpus: Any,
    stage: str,
    *,
    test: Any = None,
    settings: Tables = None,
    base: Pipeline | FilePath | None = None,
    reading: Mapping[str, Any] | None = None,
    **options: Any,
) -> Report:
    """Search the windows and settings of a stage. The result's `settings` is TOML for `mbsp train`.

    corpus, test  anything that `read_corpus(corpus, **reading)` takes; by default a fifth is held out
    settings      a TOML file, or its contents as a dictionary, to start from
    base          a model whose earlier stages are used; any others are trained on the corpus
    options       the fields of `Search`: budget, evaluations, method, seed, sample, threads, checkpoint
    """
    search = Search(**options)
    stage_type_of(stage)
    start, model = StageSettings.read(settings or {}), _model(base)
    examples, chance = _examples(corpus, reading), np.random.default_rng(search.seed)
    runs, most_words = _runs(len(examples), chance), search.sample_size(WORDS_PER_SECOND, LEAST_WORDS)
    if test is None:
        cut = round(HELD_OUT_SHARE * len(runs))
        held_out, runs = _up_to(most_words, examples, runs[:cut]), runs[cut:]
    else:
        tests = list(read_corpus(test, **reading or {}))
        held_out = _up_to(most_words, tests, _runs(len(tests), chance))
    bench = Workbench(stage, _up_to(most_words, examples, runs), start, model)
    problem = StageProblem(bench, start.fitted(stage, bench.columns), held_out)
    best, report = search.run(problem)
    tables = settings or {}
    tables = tables if isinstance(tables, Mapping) else read_tables(tables)
    return report | {
        "settings": tomli_w.dumps({**tables, **tomllib.loads(best)}, indent=2),
        "measure": problem.measure,
        "sample": len(bench.corpus.words),
    }


def compare_stages(
    corpus: Any,
    stage: str,
    first: Tables,
    second: Tables,
    *,
    base: Pipeline | FilePath | None = None,
    reading: Mapping[str, Any] | None = None,
    folds: int = 10,
    seed: int = 0,
    curve: bool = False,
    threads: int | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> Report:
    """Like `compare`, for two settings of a stage (None is the default). Sizes count sentences.

    Both stages get the same input, from earlier stages with the first settings.
    """
    stage_type_of(stage)
    systems, model = [StageSettings.read(tables or {}) for tables in (first, second)], _model(base)
    examples = _examples(corpus, reading)
    runs = _runs(len(examples), np.random.default_rng(seed))
    check_folds(folds, len(runs))

    def test(train: Rows, held_out: Rows) -> list[Outcomes]:
        bench = Workbench(stage, [examples[row] for row in np.sort(train)], systems[0], model)
        stages = (bench.train(system.fitted(stage, bench.columns))[0] for system in systems)
        return [bench.outcomes(trained, [examples[row] for row in held_out]) for trained in stages]

    names = [
        "default" if not tables else f"the {place} settings" if isinstance(tables, Mapping) else str(tables)
        for place, tables in (("first", first), ("second", second))
    ]
    parts = [np.concatenate(runs[fold::folds]) for fold in range(folds)]
    return cross_validate(names, test, parts, "sentences", curve, threads, progress)


def _model(base: Pipeline | FilePath | None) -> Pipeline | None:
    return None if base is None else as_pipeline(base)


def _examples(corpus: Any, reading: Mapping[str, Any] | None) -> list[Example]:
    examples = list(read_corpus(corpus, **reading or {}))
    if len(examples) < FEWEST_SENTENCES:
        raise InputError(
            f"the corpus has {len(examples)} sentences, and {FEWEST_SENTENCES} are needed to hold some out."
        )
    return examples


def _runs(n_sentences: int, chance: np.random.Generator) -> list[Rows]:
    """Runs of sentences in random order. A held-out run takes its names and topics with it."""
    length = min(n_sentences // 100 + 1, LONGEST_RUN)
    runs = np.split(np.arange(n_sentences), range(length, n_sentences, length))
    return [runs[number] for number in chance.permutation(len(runs))]


def _up_to(n_words: int, examples: Sequence[Example], runs: Sequence[Rows]) -> list[Example]:
    """The sentences of the first runs, in the order of the corpus."""
    rows = np.concatenate(runs)
    totals = np.cumsum([len(examples[row].words) for row in rows])
    return [examples[row] for row in np.sort(rows[: np.searchsorted(totals, n_words) + 1])]
