"""Forged models with a valid checksum, and mangled files, are refused or answered; never a crash."""

import copy
import os
import random
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from mbsp import MemoryBasedClassifier
from mbsp.classify import estimator as estimators
from mbsp.classify.tabular import model
from mbsp.classify.timbl import learner
from mbsp.cli import main
from mbsp.data.strings import Strings
from mbsp.errors import InputError, MbspError, ModelError
from mbsp.io import modelfile
from mbsp.learn.memory import Memory, Settings

ROUNDS = 30 * int(os.environ.get("MBSP_FUZZ_ROUNDS", "1"))
RNG = np.random.default_rng(0)
FEATURES = RNG.integers([3, 8, 90, 90], size=(400, 4)).astype(np.int32)
CLASSES = ((FEATURES[:, 0] + RNG.integers(2, size=400)) % 3).astype(np.int32)
ROWS = [[f"a{a}", "ab" * (b + 1), f"c{c}", d / 4] for a, b, c, d in FEATURES.tolist()]
LINES = "".join(f"{','.join(map(str, row))},k{label}\n" for row, label in zip(ROWS, CLASSES, strict=True))
MIXED = {"metric": "mvdm", "feature_metrics": ((1, "levenshtein"), (3, "numeric")), "k": 3}
WILD = [-(2**31), -1, 0, 1, 2, 63, 64, 200, 255, 65535, 2**31 - 1]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)


def places(state):
    for key in state if isinstance(state, dict) else range(min(len(state), 4)):
        yield state, key
        if isinstance(state[key], dict | list):
            yield from places(state[key])


def forged(state, rng):
    """A copy with one value replaced, which half of the time is an array."""
    state = copy.deepcopy(state)
    arrays = rng.random() < 0.5
    parent, key = rng.choice([(p, k) for p, k in places(state) if isinstance(p[k], np.ndarray) == arrays])
    value, wild = parent[key], rng.choice(WILD)
    if not arrays:
        parent[key] = rng.choice([wild, wild, 1.5, np.nan, None, [], "dice", "cosine", "tribl", np.arange(3)])
    elif rng.random() < 0.4:
        parent[key] = rng.choice(
            [value[:-1], value[::-1], value[:0], value[None], value / 2, value > 1, None]
        )
    else:
        parent[key] = value.astype(
            np.int32 if value.dtype.kind == "u" and rng.random() < 0.5 else value.dtype
        )
        wild = rng.choice([wild, np.nan, np.inf, 1e308]) if value.dtype.kind == "f" else wild
        parent[key].flat[rng.choices(range(value.size), k=3)] = np.array(wild).astype(parent[key].dtype)
    return state


def forgeries(kind):
    """Replace the file `model`, again and again, with a forgery of it."""
    state, rng = copy.deepcopy(modelfile.load("model", kind)), random.Random(0)
    for _ in range(ROUNDS):
        modelfile.save("model", kind, forged(state, rng))
        yield


def run(command):
    """Whether the command succeeds. If not, it must end with one message."""
    result = CliRunner().invoke(main, command.split(), catch_exceptions=False)
    assert result.exit_code == 0 or result.stderr.splitlines()[-1].startswith(("mbsp: ", "Error: "))
    return result.exit_code == 0


@pytest.mark.parametrize(
    "settings",
    [
        MIXED,
        {"algorithm": "igtree"},
        MIXED | {"algorithm": "tribl", "tribl_depth": 2},
        {"algorithm": "tribl2"},
    ],
)
def test_a_forged_memory_is_refused_or_answers_within_range(settings):
    meanings = {1: Strings.of("ab" * n for n in range(8)), 3: np.linspace(0, 1, 90)}
    state = Memory.build(FEATURES, CLASSES, Settings(**settings), meanings=meanings).state()
    rng, refused = random.Random(0), 0
    for _ in range(5 * ROUNDS):
        try:
            memory = Memory.from_state(forged(state, rng))
        except ModelError:
            refused += 1
            continue
        with suppress(InputError):  # The number of features may have changed.
            answers = memory.classify(FEATURES[:40] - 1, votes=True, neighbors=True)
            assert ((answers.classes >= 0) & (answers.classes < memory.n_classes)).all()
    assert refused > ROUNDS


@pytest.mark.parametrize("flags", ["-mM:N4:L2 -k2 +vn+db", "-a1 +vdb+cs"])
def test_a_forged_instance_base(flags):
    Path("train").write_text(LINES.replace("\n", " 1.5\n"))
    Path("test").write_text("a1,ab,c3,2,k1\nz,z,z,z,z\n")
    assert run(f"timbl -f train -s1 -I model {flags}")
    outcomes = [run(f"timbl -i model -t test -o out {flags}") for _ in forgeries(learner.KIND)]
    assert outcomes.count(False) > ROUNDS / 3


def test_an_instance_base_with_an_altered_byte_is_refused():
    Path("train").write_text(LINES)
    assert run("timbl -f train -I model")
    saved, rng = Path("model").read_bytes(), random.Random(0)
    for place in rng.choices(range(len(saved)), k=ROUNDS):
        Path("model").write_bytes(
            saved[:place] + rng.choice([b"", bytes([saved[place] ^ 1]) + saved[place + 1 :]])
        )
        assert not run("timbl -i model")


def test_a_forged_spreadsheet_model():
    Path("train").write_text(f"a,b,c,d,kind\n{LINES}")
    Path("test").write_text("a,b,c,d,kind\na1,ab,c3,2,k1\nz,z,z,7.5,z\n")
    assert run("classify train --metric mvdm --save model")
    outcomes = [run("classify test --model model -o out") for _ in forgeries(model.KIND)]
    assert outcomes.count(False) > ROUNDS / 3


def test_a_forged_estimator():
    estimator = MemoryBasedClassifier(metric="mvdm", feature_metrics={1: "dice"})
    estimator.fit(ROWS, CLASSES, np.linspace(1, 2, len(ROWS))).save("model")
    refused = 0
    for _ in forgeries(estimators.KIND):
        try:
            loaded = MemoryBasedClassifier.load("model")
            assert len(loaded.predict_proba(ROWS[:5])) == len(loaded.kneighbors(ROWS[:5], 2)[0]) == 5
        except MbspError:
            refused += 1
    assert refused > ROUNDS / 3


def mangled(text, rng):
    data = bytearray(text.encode())
    pieces = [
        *(bytes([byte]) for byte in b"\0\t\n\r ,;.()%\"'-09e\xff"),
        b"",
        b"1e999",
        b"nan",
        b"9" * 30,
        b"@data",
    ]
    for _ in range(rng.choice([1, 1, 2, 6])):
        place = rng.randrange(len(data) + 1)
        data[place : place + rng.choice([0, 1, 1, 9])] = rng.choice(pieces)
    return bytes(data)


@pytest.mark.parametrize(
    ("command", "text"),
    [
        ("timbl -f bad -t bad -mN -k2 +vn", "1,2.5,A\n3,4,B.\n1,7,A\n"),
        ("timbl -f bad -t bad -mL -s -T1", "a b X 1\nlonger_than_a_word d Y 0.5\n"),
        ("timbl -f bad -t leave_one_out -mM -FTabbed --occurrences=train", "a\tb\tX 2\nc\td e\tY 1\n"),
        ("timbl -f bad -t bad -a1 -FARFF +vcs+cm", "@relation r\n@data\n%c\na,b,X\nc,d,Y\n"),
        ("timbl -f bad -t bad -a4 -l2", "aabbXX\nccddYY\n"),
        ("timbl -f bad -t bad -mC -FSparse -N3", "(1,2)(3,0.5) X\n(2,1)Y.\n"),
        ("timbl -f bad -t bad -a3 -b1 -FBinary -N3", "1,3,X\n2,Y.\nZ\n"),
        ("timbl -f good -t good -w bad", "# gr\n1\t0.5\n2\tIgnore\n#\n"),
        ("classify bad -o -", 'size;name;kind\n1,5;"a;b";x\n2;c;y\n;d;x\n'),
    ],
)
def test_a_mangled_file(command, text):
    Path("good").write_text("a b X\nc d Y\n")
    Path("bad").write_text(text)
    assert run(command)
    rng, outcomes = random.Random(0), set()
    for _ in range(ROUNDS):
        Path("bad").write_bytes(mangled(text, rng))
        outcomes.add(run(command))
    assert False in outcomes
