import json
import random
from itertools import combinations
from pathlib import Path

import pytest

from mbsp import InputError, SettingsError
from mbsp.apps.compress import Compressor, compress_subtitles, format_srt, parse_srt, read_paraphrases
from mbsp.apps.compress.edits import Edit, cheapest
from mbsp.apps.compress.words import information

SRT = """\
1
00:00:01,000 --> 00:00:04,000
Well, the new mayor opened the old bridge
in spite of the heavy rain.

2
00:00:04,500 --> 00:00:06,500
<i>She did not really answer
the difficult questions.</i>

3
00:00:07,000 --> 00:00:09,000
Good night.

"""
# Each with the words that must outlive any compression.
SENTENCES = {
    "The old minister did not sign the new agreement on Monday .": "minister not sign",
    "The young doctor never visited the small village in the hills .": "doctor never visited",
    "Nobody in the town saw the strange animal yesterday .": "Nobody saw",
    "She is no longer the president of the local club .": "She is no",
    "After lunch , the director , a tall man , did n't answer our questions .": "director n't answer",
    "The police found no evidence in the empty house .": "police found no",
}


@pytest.fixture(scope="module")
def compressor():
    return Compressor()


def shortened(compressor, text, **limits):
    [result] = compressor.compress(text, **limits)
    return result


@pytest.mark.parametrize("seed", range(30))
def test_cheapest_agrees_with_trying_every_set(seed):
    rng = random.Random(seed)
    edits = [Edit(rng.randrange(10), ("",) * rng.randint(1, 3), rng.random()) for _ in range(7)]
    savings, wanted = {edit: rng.randint(1, 4) for edit in edits}, rng.randint(1, 12)

    def merit(chosen):
        return -min(sum(map(savings.get, chosen)), wanted), sum(edit.cost for edit in chosen)

    def disjoint(chosen):
        return all(a.end <= b.start or b.end <= a.start for a, b in combinations(chosen, 2))

    best = min(merit(chosen) for n in range(8) for chosen in combinations(edits, n) if disjoint(chosen))
    found = cheapest(edits, list(savings.values()), wanted)
    assert disjoint(found) and merit(found) == pytest.approx(best)


@pytest.mark.parametrize(("sentence", "needed"), SENTENCES.items())
def test_any_rate_keeps_subject_verb_and_negation_and_is_met_or_reported(compressor, sentence, needed):
    for rate in (0.05, 0.3, 0.5, 0.7, 0.9):
        result = shortened(compressor, sentence, rate=rate, tokenized=True)
        words, original = result.text.split(), iter(sentence.split())
        assert set(needed.split()) <= set(words)
        assert all(word in original for word in words)
        assert result.fits == (len(words) <= max(int(rate * len(sentence.split()) + 0.5), 1))


@pytest.mark.parametrize("limit", range(5, 70, 7))
def test_a_character_limit_is_met_or_reported(compressor, limit):
    result = shortened(
        compressor, "The old minister did not sign the new agreement on Monday.", max_chars=limit
    )
    assert result.fits == (len(result.text) <= limit) == (limit > 32)


def test_what_fits_is_left_alone(compressor):
    text = "In spite of the rain, we do not stay."
    assert shortened(compressor, text, rate=1).text == shortened(compressor, text, max_chars=80).text == text


def test_a_paraphrase_comes_before_a_deletion(compressor):
    result = shortened(compressor, "In spite of the heavy rain, we walked home.", max_chars=40)
    assert result.text == "Despite the heavy rain, we walked home."


def test_the_article_agrees_with_what_is_left(compressor):
    assert shortened(compressor, "She bought an old car.", max_chars=18).text == "She bought a car."


def test_rare_words_carry_more_information():
    assert 0 == information(",") < information("the") < information("house") < information("zeppelin") == 1


@pytest.mark.parametrize("limits", [{"rate": 0}, {"rate": 70}, {"rate": float("nan")}, {"max_chars": 0}])
def test_senseless_limits_are_refused(compressor, limits):
    with pytest.raises(SettingsError):
        compressor.compress("It rains.", **limits)


@pytest.mark.parametrize(
    "table",
    [
        "prime minister,PM\n",
        "\ufeffPhrase;Replacement\r\n\r\nPrime Minister;PM\r\n",
        'My table\nlong\tshort\n"prime minister"\tPM',
    ],
)
def test_users_extend_the_paraphrases(tmp_path, table):
    (tmp_path / "table.csv").write_bytes(table.encode())
    compressor = Compressor(paraphrases=read_paraphrases(tmp_path / "table.csv"))
    assert shortened(compressor, "The prime minister left.", max_chars=20).text == "The PM left."


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("a lot,much\nnot bad,good\n", ":2: .*negation"),
        ("a lot,much\na lot,many\n", ":2: .*already"),
        ("PM,premier\n", ":1: .*longer"),
    ],
)
def test_a_bad_paraphrase_is_refused_with_its_line(tmp_path, table, message):
    (tmp_path / "table.csv").write_text(table)
    with pytest.raises(InputError, match=message):
        read_paraphrases(tmp_path / "table.csv")


def test_subtitles_keep_times_and_tags_and_can_be_read_in_time(compressor):
    srt = pytest.importorskip("srt")
    written = format_srt([cue for cue, _ in compress_subtitles(parse_srt(SRT), compressor)])
    before, after = list(srt.parse(SRT)), list(srt.parse(written))
    assert [(cue.index, cue.start, cue.end) for cue in after] == [(c.index, c.start, c.end) for c in before]
    assert len(after[0].content) <= 17 * 3
    assert after[1].content.startswith("<i>She did") and after[1].content.endswith("</i>")
    assert after[2].content == "Good night."


def test_a_sentence_across_two_subtitles_keeps_its_negation(compressor):
    text = "1\n0:0:1,0 --> 0:0:2,0\nThe old man did not\n\n2\n0:0:2,0 --> 0:0:3,0\nsign the deal.\n"
    (first, _), (second, _) = compress_subtitles(parse_srt(text), compressor, max_chars=1)
    assert first.text.endswith(("not", "n't")) and second.text.startswith("sign")


@pytest.mark.parametrize(
    "variant",
    [SRT.replace("\n", "\r\n"), SRT.rstrip(), SRT.replace("\n\n", "\n"), "\n\n" + SRT.replace("\n", " \n")],
)
def test_subtitles_as_people_save_them(variant):
    assert format_srt(parse_srt(variant)) == SRT


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("00:00:06,500", "six", 7),
        ("00:00:06,500", "00:00:02,000", 7),
        ("00:00:04,500 --> 00:00:06,500\n", "", 7),
    ],
)
def test_broken_times_are_refused_with_their_line(old, new, line):
    with pytest.raises(InputError, match=f"film.srt:{line}:"):
        parse_srt(SRT.replace(old, new), "film.srt")


def test_the_command_prints_a_line_for_each_sentence(run):
    result = run("compress", "--tokenized", "--rate", "0.8", text="\n".join(SENTENCES))
    assert len(result.stdout.splitlines()) == len(SENTENCES)
    assert run("compress", text="").stdout == ""


def test_the_command_says_when_a_limit_cannot_be_met(run):
    text = "It rains.\nThe minister did not resign.\n"
    result = run("compress", "--max-chars", "10", "--json", text=text)
    assert [json.loads(line)["fits"] for line in result.stdout.splitlines()] == [True, False]
    assert result.exit_code == 0 and "standard input:2: the limit cannot be met" in result.stderr
    assert run("compress", "--max-chars", "10", "--strict", text=text).exit_code == 3


def test_the_command_writes_srt_with_the_inputs_line_ends_and_never_over_it(run):
    Path("film.srt").write_text(SRT, newline="\r\n")
    assert run("compress", "film.srt", "--rate", "1", "-o", "film.srt").exit_code == 1
    run("compress", "film.srt", "--rate", "1", "-o", "short.srt")
    assert Path("short.srt").read_bytes() == Path("film.srt").read_bytes()
