"""Label grammars and the search over them, against regular expressions and plain enumeration."""

import random
import re
from itertools import groupby, product

import numpy as np
import pytest
from scipy.special import logsumexp

from mbsp import SettingsError
from mbsp.extract.automaton import MARKED, PLAIN
from mbsp.extract.decoding import Decoder, label_names

FIELDS = ("Per", "Pos")
# Over o for an irrelevant token, a for Per and b for Pos.
PATTERNS = {
    None: "[oab]+",
    "I-R-I": "o+(a+|b+)o+",
    "<I|R(3)>": "(o|a{3,}|b{3,})+",
    "I-<Per-Pos-I>": "o+(a+b+o+)+",
    "<I|Per(3)|Pos(2)>": "(o|a{3,}|b{2,})+",
    "[I] - (Per|Pos(2)) - [I-'Per']": "o*(a+|b{2,})(o+a+)?",
    "<Per|Per-Per|I(2)>": "(a|o{2,})+",
}


def decoder(grammar, prefixes, rng):
    size = len(label_names(FIELDS, prefixes)) + 1
    return Decoder(FIELDS, prefixes, grammar, rng.normal(size=(size, size)).astype(np.float32))


def allowed_paths(pattern, length):
    paths = product(range(3), repeat=length)
    return [path for path in paths if re.fullmatch(pattern, "".join("oab"[label] for label in path))]


def path_score(path, scores, pairs):
    chain = [-1, *path, -1]
    return scores[range(len(path)), path].sum() + pairs[chain[:-1], chain[1:]].sum()


@pytest.mark.parametrize("grammar", PATTERNS)
def test_viterbi_and_the_forward_sum_agree_with_every_path(grammar):
    rng = np.random.default_rng(0)
    search, bounds = decoder(grammar, PLAIN, rng), np.cumsum(range(8), dtype=np.int32)
    scores = 2 * rng.normal(size=(bounds[-1], 3)).astype(np.float32)
    found, shares = search.path(scores, bounds), search.marginals(scores, bounds)
    sums, maxima = search.totals(scores, bounds), search.totals(scores, bounds, best=True)
    for text, rows in enumerate(map(slice, bounds, bounds[1:])):
        paths = allowed_paths(PATTERNS[grammar], text + 1)
        if not paths:
            assert (sums[text], found[rows].any()) == (-np.inf, False)
            continue
        totals = np.array([path_score(path, scores[rows], search.pairs) for path in paths])
        assert tuple(found[rows]) == paths[totals.argmax()]
        assert (sums[text], maxima[text]) == pytest.approx((logsumexp(totals), totals.max()), abs=1e-3)
        wanted = np.tensordot(np.exp(totals - logsumexp(totals)), np.eye(3)[np.array(paths)], 1)
        assert shares[rows] == pytest.approx(wanted, abs=1e-3)


def test_the_chance_that_a_text_has_a_field_agrees_with_every_path():
    rng = np.random.default_rng(1)
    search, scores = decoder("<I|Per(3)|Pos(2)>", PLAIN, rng), rng.normal(size=(6, 3)).astype(np.float32)

    def total(paths):
        return logsumexp([path_score(path, scores, search.pairs) for path in paths])

    obeying, every = allowed_paths(PATTERNS[search.grammar], 6), allowed_paths(".+", 6)
    wanted = [total([path for path in obeying if field in path]) - total(every) for field in (1, 2)]
    assert search.presence(scores, np.array([0, 6], np.int32))[0] == pytest.approx(wanted, abs=1e-3)


@pytest.mark.parametrize("grammar", PATTERNS)
def test_marked_spans_obey_the_grammar(grammar):
    rng = np.random.default_rng(2)
    search, bounds = decoder(grammar, MARKED, rng), np.arange(0, 601, 12, dtype=np.int32)
    path = search.path(3 * rng.normal(size=(600, 9)).astype(np.float32), bounds)
    for labels in path.reshape(-1, 12).tolist():
        assert re.fullmatch(PATTERNS[grammar], "".join("oaaaabbbb"[label] for label in labels))
        for _, run in groupby(labels, lambda label: (label + 3) // 4):
            assert re.fullmatch("O+|(S|BI*E)+", "".join(search.names[label][0] for label in run))


@pytest.mark.parametrize(
    ("grammar", "place", "cause"),
    [
        ("I-<Per-Pos", 11, "the > that closes character 3"),
        ("I-Name-I", 3, "there is no label 'Name'"),
        ("Per(0)", 5, "from 1 to 100"),
        ("I--Per", 3, "expected a label"),
        ("Per>", 4, "closes nothing"),
        ("<I>", 1, "no label but I"),
        ("(" * 60, 51, "50 deep"),
    ],
)
def test_a_bad_grammar_is_pointed_at(grammar, place, cause):
    with pytest.raises(SettingsError, match=re.escape(cause)) as error:
        decoder(grammar, PLAIN, np.random.default_rng(0))
    assert str(error.value).endswith(f"\n  {grammar}\n  {'^':>{place}}")


def test_fuzzed_grammars_compile_or_are_refused(effort):
    chance, rng, compiled = random.Random(0), np.random.default_rng(0), 0
    parts = [*"<>()[]|-'\" 3IR\0é", "Per", "Pos", "(2)", "(100)", "-I", "|R"]
    for _ in range(600 * effort):
        grammar = list(chance.choice([*PATTERNS][1:]))
        for _ in range(chance.randint(1, 3)):
            place = chance.randrange(len(grammar) + 1)
            grammar[place : place + chance.randrange(2)] = [chance.choice(parts)]
        try:
            search = decoder("".join(grammar), chance.choice([PLAIN, MARKED]), rng)
        except SettingsError:
            continue
        compiled += 1
        scores = rng.normal(size=(9, len(search.names))).astype(np.float32)
        assert search.path(scores, np.array([0, 9], np.int32)).max() < len(search.names)
    assert compiled > 10
