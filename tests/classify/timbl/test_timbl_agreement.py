"""`mbsp timbl` against the real TiMBL, on small data that is full of ties."""

import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from mbsp.cli import main

pytestmark = pytest.mark.skipif(
    not shutil.which("timbl"), reason="TiMBL is not installed (apt-get install timbl)"
)

WORDS = ["a", "ab", "ba", "abc", "acb", "abcd", "abdc", "bacd", "cab", "xabcd", "xabdc", "aaab", "é", "éa"]
NUMBERS = ["0", "1", "1.0", "2", "2.5", "3", "-1", "4", "7", "1e1", "0.25", "5", "6", "8"]
DETAILS = ["+vdb+di"]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def instances(rng, n, pools, n_classes):
    """Rows whose class depends a little on their first two values."""
    rows = [[rng.choice(pool[: rng.randint(1, len(pool))]) for pool in pools] for _ in range(n)]
    for row in rows:
        signal = sum(map(ord, row[0] + row[1]))
        row.append("ABCDE"[(signal if rng.random() < 0.4 else rng.randrange(60)) % n_classes])
    return rows


def write(name, rows, spell=" ".join):
    Path(name).write_text("".join(spell(row) + "\n" for row in rows), encoding="utf-8")


def make_data(rng, pool=WORDS, spell=" ".join):
    pools = [rng.sample(pool, rng.randint(3, 10)) for _ in range(rng.randint(4, 6))]
    n_classes = rng.randint(2, 5)
    write("train", instances(rng, rng.choice([60, 150, 600]), [p[:-1] for p in pools], n_classes), spell)
    write("test", instances(rng, 40, pools, n_classes), spell)
    return pools, n_classes


def voting(rng):
    """Inverse linear decay is left out: TiMBL stops applying it after its first tie."""
    flags = [f"-k{rng.choice([1, 1, 2, 3, 5])}", f"-d{rng.choice(['Z', 'Z', 'ID', 'ED:2', 'ED:1.5:2'])}"]
    return [*flags, f"-w{rng.randrange(5)}", *["+x"] * (rng.random() < 0.2)]


def symbolic_metric(rng, with_removals=False):
    """TiMBL's Jeffrey divergence goes wrong once it has removed an instance."""
    jeffrey = [] if with_removals else ["J", "M:O1:J3"]
    metric = rng.choice(["O", "O", "M", "M", "S", "O:I2", "O:M1-2:I4", *jeffrey])
    return [f"-m{metric}", f"-L{rng.choice([1, 1, 2, 5])}"]


def run_both(flags):
    """Return what each program wrote to files, and the scores it printed."""
    results = []
    for program in ("timbl", "mbsp"):
        before = set(Path().iterdir())
        if program == "timbl":
            printed = subprocess.run(["timbl", *flags], capture_output=True, text=True).stdout
        else:
            result = CliRunner().invoke(main, ["timbl", *flags], catch_exceptions=False)
            assert result.exit_code == 0, result.output
            printed = result.stdout
        files = {}
        for path in set(Path().iterdir()) - before:
            files[path.name] = path.read_bytes().splitlines()
            path.unlink()
        scores = re.findall(r"^(?:overall|There|F-Score|AUC|.{6} \|).*", printed.replace("-nan", "nan"), re.M)
        results.append((files, scores))
    return results


def assert_agreement(*flags):
    theirs, ours = run_both(flags)
    assert theirs[0], "TiMBL wrote nothing"
    assert ours == theirs, flags


def assert_same_tests(*flags):
    assert_agreement("-f", "train", "-t", "test", *flags)


@pytest.mark.parametrize("seed", range(40))
def test_ib1(seed):
    rng = random.Random(seed)
    make_data(rng)
    assert_same_tests(*symbolic_metric(rng), *voting(rng), rng.choice(["+vdb+di+md", "+vk+di", "+vdb+cs+cm"]))


@pytest.mark.parametrize("seed", range(10))
def test_igtree(seed):
    rng = random.Random(seed)
    make_data(rng)
    assert_same_tests("-a1", f"-w{seed % 5}", "+D", "+vdb+di+md")


@pytest.mark.parametrize("seed", range(24))
def test_tribl_and_tribl2(seed):
    rng = random.Random(seed)
    make_data(rng)
    algorithm = ["-a2", f"-q{rng.randint(1, 3)}"] if seed % 2 else ["-a4"]
    assert_same_tests(*algorithm, *symbolic_metric(rng), *voting(rng), "+D", *DETAILS)


@pytest.mark.parametrize("seed", range(10))
def test_ib2(seed):
    rng = random.Random(seed)
    make_data(rng)
    assert_same_tests("-a3", f"-b{rng.randint(5, 30)}", *voting(rng), *DETAILS)


@pytest.mark.parametrize("seed", range(21))
def test_numeric_metrics(seed):
    rng = random.Random(seed)
    make_data(rng, NUMBERS)
    metric = ["N", "N:O2", "M:N1,3-4", "E", "C", "D", "N"][seed % 7]
    flags = ["-w5"] if seed % 7 == 6 else [f"-B{rng.choice([2, 3, 20])}", *voting(rng)]
    if metric == "C":  # TiMBL aborts when a cosine rounds above 1, as it can for parallel vectors.
        write(
            "test", [[f"{rng.random():.3f}" for _ in line.split()[1:]] + ["A"] for line in lines_of("test")]
        )
    assert_same_tests_with_formulas(f"-m{metric}", *flags, *DETAILS)


def lines_of(name):
    return Path(name).read_text(encoding="utf-8").splitlines()


def assert_same_tests_with_formulas(*flags):
    flags = ["-f", "train", "-t", "test", "-o", "out", *flags]
    subprocess.run(["timbl", *flags], capture_output=True, check=True)
    theirs = lines_of("out")
    CliRunner().invoke(main, ["timbl", *flags, "--timbl-formulas"], catch_exceptions=False)
    assert lines_of("out") == theirs, flags


@pytest.mark.parametrize("seed", range(8))
def test_string_metrics(seed):
    rng = random.Random(seed)
    make_data(rng)
    assert_same_tests(f"-m{['L', 'DC'][seed % 2]}", *voting(rng), *DETAILS)


@pytest.mark.parametrize("seed", range(16))
def test_leave_one_out(seed):
    rng = random.Random(seed)
    make_data(rng)
    sloppy = ["--sloppy=true"] * (seed % 4 == 0)
    assert_agreement(
        "-f", "train", "-t", "leave_one_out", *symbolic_metric(rng, True), *voting(rng), *sloppy, *DETAILS
    )


@pytest.mark.parametrize("seed", range(8))
def test_cross_validation(seed):
    rng = random.Random(seed)
    pools, n_classes = make_data(rng)
    for name in "xyz":
        write(name, instances(rng, 50, pools, n_classes))
    write("folds", "xyz")
    assert_agreement(
        "-f", "folds", "-t", "cross_validate", *symbolic_metric(rng, True), *voting(rng), "+%", *DETAILS
    )


@pytest.mark.parametrize("seed", range(12))
def test_exemplar_weights_and_occurrences(seed):
    rng = random.Random(seed)
    flag = ["-s", "-s0", "--occurrences=both"][seed % 3]
    numbers = ["1", "2", "3"] if "occ" in flag else ["1", "0.5", "2", "3.25"]
    make_data(rng, spell=lambda row: f"{','.join(row)} {rng.choice(numbers)}")
    assert_same_tests(flag, *symbolic_metric(rng), *voting(rng), *DETAILS)


@pytest.mark.parametrize("seed", range(6))
def test_inverse_linear_decay_up_to_the_first_tie(seed):
    make_data(random.Random(seed))
    for line in lines_of("test")[:4]:
        write("one", [line.split()])
        assert_agreement("-f", "train", "-t", "one", "-k4", "-dIL", *DETAILS)


FORMATS = {
    "-FColumns": "  \t".join,
    "-FC4.5": lambda row: " , ".join(row) + ".",
    "-FARFF": ",".join,
    "-FTabbed": lambda row: "\t".join(f"{value} x" for value in row),
    "-l3": lambda row: "".join(value.rjust(3, "_") for value in row),
    "-FSparse -N6": lambda row: (
        "".join(f"({i},{v})" for i, v in enumerate(row[:-1], 1) if v > "2") + f" {row[-1]}"
    ),
    "-FBinary -N6": lambda row: "".join(f"{i}," for i, v in enumerate(row[:-1], 1) if v > "2") + row[-1],
}


@pytest.mark.parametrize("flags", FORMATS)
def test_formats_with_names_and_weights_files(flags):
    make_data(random.Random(1), [number for number in NUMBERS if len(number) < 4], FORMATS[flags])
    for name in ("train", "test") if flags == "-FARFF" else ():
        Path(name).write_text(
            f"% about\n@relation r\n@attribute a real\n@DATA\n% note\n{Path(name).read_text()}"
        )
    assert_same_tests(*flags.split(), "-k2", "-W", "weights", "-n", "names", "+%", *DETAILS)


@pytest.mark.parametrize(
    "flags",
    [
        "-G +vdb -k3 -dID",
        "-G1:0.5 +vdb+cf -k2",
        "-G2 +vdb",
        "--Beam=2 -k3 +vdb",
        "-T2 +vdb",
        "--Diversify +vdb+di -k2",
        "-w weights +vdb+di",
        "-w weights:x2 -a1 +vdi",
        "-w bare -a2 -q1 +vdi",
        *(
            f"-a1 +vmd --Treeorder={order}"
            for order in "DO GRO IGO X2O SVO 1/V G/V I/V X/V S/V GxE IxE 1/S".split()
        ),
    ],
)
def test_other_flags(flags):
    pools, _ = make_data(random.Random(3))
    subprocess.run(["timbl", "-f", "train", "-W", "weights"], capture_output=True)
    write("bare", [(str(number), str(number % 3 + 0.5)) for number in range(1, len(pools) + 1)])
    assert_same_tests(*flags.split())


@pytest.mark.parametrize("flags", ["+vn -k2", "+vn+db -mM:I2"])
def test_neighbours_are_the_same_in_any_order(flags):
    make_data(random.Random(5))
    theirs, ours = (
        files["out"] for files, _ in run_both(["-f", "train", "-t", "test", "-o", "out", *flags.split()])
    )
    assert [line for line in ours if not line.startswith(b"#\t")] == [
        x for x in theirs if not x.startswith(b"#\t")
    ]
    assert sorted(ours) == sorted(theirs)
