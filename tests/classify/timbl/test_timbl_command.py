"""`mbsp timbl` on its own: files as people save them, refusals, and where it departs from TiMBL."""

import gzip
from pathlib import Path

import pytest
from click.testing import CliRunner

from mbsp.classify.timbl import formats
from mbsp.cli import main

TRAIN = "a,1,x,A\nb,2,x,B\na,3,y,A\nb,1,y,C\na,1,x,A\nc,2.5,y,C\n"
TEST = "a,1,x,A\nb,7,x,B\nd,2,y,C\n"


@pytest.fixture(autouse=True)
def in_folder_with_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("train").write_text(TRAIN)
    Path("test").write_text(TEST)


def timbl(flags):
    return CliRunner().invoke(main, ["timbl", *flags.split()], catch_exceptions=False)


def output(flags):
    result = timbl(f"{flags} -o out")
    assert result.exit_code == 0, result.output
    return Path("out").read_text()


def test_the_output_is_named_and_scored_as_in_timbl():
    result = timbl("-f train -t test -mM:N2 -k 2 -dID +%")
    assert Path("test.IB1.M:N2.gr.k2.ID.out").read_text() == "a,1,x,A,A\nb,7,x,B,B\nd,2,y,C,C\n"
    assert Path("test.IB1.M:N2.gr.k2.ID.%").read_text() == "100\ntested 3 lines \ncorrect 3 lines \n"
    assert "overall accuracy:        1.000000  (3/3), of which 1 exact matches" in result.stdout


@pytest.mark.parametrize("block_size", [3, 8, 1000])
@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + TRAIN,
        TRAIN.replace("\n", "\r\n"),
        TRAIN.replace("\n", "\r"),
        f"\n \n{TRAIN}\n\n",
        TRAIN.strip(),
    ],
)
def test_marks_line_ends_and_blank_lines_change_nothing(text, block_size, monkeypatch):
    expected = output("-f train -t test +vdb+di")
    monkeypatch.setattr(formats, "BLOCK_SIZE", block_size)
    Path("saved.gz").write_bytes(gzip.compress(text.encode()))
    assert output("-f saved.gz -t test +vdb+di") == expected


@pytest.mark.parametrize("flags", ["-a1 -w2", "-mM:N2 -k2", "-mL:I3", "-a2 -q1"])
def test_a_saved_base_answers_as_the_training_file_does(flags):
    expected = output(f"-f train -t test -I base +vdb+di {flags}")
    assert output(f"-i base -t test +vdb+di {flags}") == expected


def test_a_list_of_tests_runs_each_with_its_own_flags():
    Path("list").write_text("-t test -k3 -o first\n-t test -mM -o second\n")
    assert timbl("-f train -t @list +vdb").exit_code == 0
    assert Path("first").read_text() == output("-f train -t test -k3 +vdb")
    assert Path("second").read_text() == output("-f train -t test -mM +vdb")


def test_the_output_does_not_depend_on_the_threads():
    Path("test").write_text("".join(f"{'abcd'[n % 4]},{n % 7},{'xy'[n % 3 > 0]},A\n" for n in range(9000)))
    assert output("-f train -t test -R7 +vdb --clones=1") == output("-f train -t test -R7 +vdb --clones=3")


def test_a_header_is_pointed_out():
    Path("headed").write_text("letter,size,mark,class\n" + TRAIN * 4)
    Path("plain").write_text(TRAIN * 4)
    assert "Is it a header?" in timbl("-f headed").stderr
    assert not timbl("-f plain").stderr


def test_a_late_error_in_a_test_file_names_its_line_and_leaves_no_output():
    Path("test").write_text(TEST * 3000 + "a,b\n")
    assert "test:9001: expected 4 fields" in timbl("-f train -t test -o out --clones=2").stderr
    assert not Path("out").exists()


def test_limit_keeps_the_heaviest_features():
    assert output("-f train -t test --limit=1 +vdi") == output("-f train -t test -mO:I2-3 +vdi")


def test_euclidean_distance_and_standard_deviation_are_the_real_ones():
    Path("train").write_text("0 0 A\n10 10 B\n")
    Path("test").write_text("3 4 A\n")
    assert output("-f train -t test -mE -w0 +vdi").split()[-1] == "0.50000000000000"
    assert output("-f train -t test -mN -w5 +vdi").split()[-1] == "3.5000000000000"


def test_inverse_linear_decay_keeps_working_after_a_tie():
    Path("train").write_text("a a A\na a B\nb b A\nb c B\nd d C\n")
    Path("test").write_text("b b A\na a A\nb b A\n")
    before, _, after = output("-f train -t test -w0 -k2 -dIL +vdb").splitlines()
    assert before == after == "b b A A { A 1.00000 }"


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ("a,b,X\n\na,Y\n", "", "bad:3: expected 3 fields in C4.5 format but found 2"),
        ("a b X\r\na b c Y\r\n", "", "bad:2: expected 3 fields in Columns format but found 4"),
        ("a,b,X\na,,Y\n", "", "bad:2: a field is empty"),
        ("a;b;X\n", "", "use mbsp classify"),
        ("aaXX\naaX\n", "-l2", "bad:2: expected 2 fields of 2 bytes"),
        ("(1,a) X\n(9,b) Y\n", "-FSparse -N3", "bad:2: expected feature numbers from 1 to 3"),
        ("(1,a X\n", "-FSparse -N3", "bad:1: expected pairs"),
        ("a b X 1\na b Y\n", "-s", "bad:2: expected a last field with a number"),
        ("a b X 1\n\na b Y 1.5\n", "--occurrences=train", "bad:3: occurrences are whole numbers"),
        ("@relation r\n@data\na,X\n", "", "-F ARFF"),
        ("a,X\n", "-F ARFF", "no @data line"),
        ("a\0,\0X\0", "", "bad:1: this is binary or UTF-16"),
        ("\n\n", "", "no instances"),
    ],
)
def test_a_malformed_file_is_an_error_that_names_the_line(text, flags, message):
    Path("bad").write_bytes(text.encode())
    result = timbl(f"-f bad {flags}")
    assert result.exit_code == 1
    assert message in result.stderr


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-X tree", "-X (an XML dump of the instance base) is not supported"),
        ("--matrixin=m", "--matrixin"),
        ("-z", "-z is not a known flag"),
        ("+v p", "+v p is not supported"),
        ("-k0", "-k needs a whole number"),
        ("-mO:N7", "-m names feature 7"),
        ("-mQ", "-m does not take 'Q'"),
        ("-a2", "-q"),
        ("-a1 -k3", "IGTree"),
        ("+vcf", "needs -G"),
        ("-w absent", "absent"),
        ("-w test", "test:1: expected a feature's number and its weight"),
        ("-o train", "would be overwritten"),
    ],
)
def test_a_flag_that_cannot_be_honoured_is_refused_by_name(flags, message):
    result = timbl(f"-f train -t test {flags}")
    assert result.exit_code == 1
    assert message in result.stderr
    assert sorted(path.name for path in Path().iterdir()) == ["test", "train"]
    assert Path("train").read_text() == TRAIN


@pytest.mark.parametrize(
    ("typed", "usual"),
    [("+w IG", "-w2"), ("+v+db", "+vdb"), ("+v+f+di+O", "+v di"), ("+k3 +mM +dID", "-k3 -mM -dID")],
)
def test_flags_are_read_as_timbl_reads_them(typed, usual):
    assert output(f"-f train -t test {typed}") == output(f"-f train -t test {usual}")


def test_neighbours_are_announced_in_timbls_words():
    assert "# k=1, 2 Neighbor(s) at distance:" in output("-f train -t test +vn")


def test_a_comma_between_arff_quotes_is_part_of_the_value():
    rows = ["'rain, heavy',a,no", '"rain, light", b ,yes', r"'it\'s, dry',b,'no, never'", "5'10,o'er,yes"]
    Path("rain.arff").write_text("@relation rain\n@data\n" + "\n".join(rows))
    answers = ["no", "yes", "'no, never'", "yes"]
    assert output("-F ARFF -f rain.arff -t rain.arff").splitlines() == [
        f"{row.replace(' b ', 'b')},{answer}" for row, answer in zip(rows, answers, strict=True)
    ]


@pytest.mark.parametrize("files", ["-f both", "-f plain -t both", "-f both -t both"])
def test_an_arff_value_with_and_without_quotes_is_reported_once(files):
    Path("plain").write_text("@data\nsunny,yes\nrain,no\n")
    Path("both").write_text("@data\nsunny,yes\n'sunny',yes\nrain,no\n")
    assert timbl(f"-F ARFF {files}").stderr.count("has both sunny and 'sunny'") == 1


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("# Status: complete\n# Permutation: < 1 >\n", "-f TRAIN -I FILE"),
        ("e <utt>\nl c.lex\n", "mbsp train"),
    ],
)
def test_a_model_of_timbl_or_mbt_gets_advice(text, advice):
    Path("theirs").write_text(text)
    assert advice in timbl("-i theirs -t test").stderr


def test_a_saved_base_replaces_no_file_of_another_kind():
    assert timbl("-f train -I test").exit_code == 1
    assert Path("test").read_text() == TEST
