import json
import random
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

from mbsp import InputError, SettingsError
from mbsp.apps.compress import (
    Compressor,
    compress_subtitles,
    format_srt,
    format_vtt,
    parse_srt,
    parse_vtt,
    read_paraphrases,
)
from mbsp.apps.compress.checking import misstated
from mbsp.apps.compress.edits import Edits
from mbsp.apps.compress.structure import Structure
from mbsp.apps.compress.words import Phrasebook, information
from mbsp.apps.parsing import fact_finder
from mbsp.data.strings import Column
from mbsp.pipeline import english
from mbsp.tokenizer import tokenize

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
    starts = [rng.randrange(10) + 20 * passage for passage in (0, 1) for _ in range(7)]
    spans = sorted(((start, start + rng.randint(1, 3)) for start in starts), key=lambda span: span[1])
    costs, savings = np.array([rng.random() for _ in spans]), np.array([rng.randint(1, 4) for _ in spans])
    wanted = np.array([rng.randint(1, 12), rng.randint(1, 12)])
    edits = Edits(*np.array(spans, np.int32).T, costs, np.full(14, "", object), np.zeros(14, bool))
    found = edits.cheapest(savings, np.array([0, 20, 40]), wanted)

    def merit(rows, passage):
        return -min(savings[list(rows)].sum(), wanted[passage]), costs[list(rows)].sum()

    def disjoint(rows):
        return all(spans[a][1] <= spans[b][0] for a, b in combinations(rows, 2))

    for passage, own in enumerate((range(7), range(7, 14))):
        best = min(merit(rows, passage) for n in range(8) for rows in combinations(own, n) if disjoint(rows))
        chosen = [row for row in found if row in own]
        assert disjoint(chosen) and merit(chosen, passage) == pytest.approx(best)


@pytest.mark.parametrize("seed", range(10))
def test_the_phrasebook_agrees_with_comparing_slices(seed):
    rng = random.Random(seed)
    phrases = sorted({tuple(rng.choices("abc", k=rng.randint(1, 4))) for _ in range(9)})
    words, stops = rng.choices("abcd", k=40), [25] * 25 + [40] * 15
    found = Phrasebook(phrases).find(Column.of(words), np.array(stops))
    assert {
        (start, phrases[n]) for starts, _, numbers in found for start, n in zip(starts, numbers, strict=True)
    } == {
        (start, phrase)
        for start in range(40)
        for phrase in phrases
        if tuple(words[start : stops[start]][: len(phrase)]) == phrase
    }


def versions(compressor, sentence):
    return {shortened(compressor, sentence, rate=rate / 20).text for rate in range(1, 20)}


@pytest.mark.parametrize(
    ("sentence", "whole"),
    [
        (
            "Regions entered into an agreement to sell Morgan Keegan to Raymond James Financial, Inc.",
            "Raymond James Financial, Inc",
        ),
        ("She joined the board of Gilead Sciences, Inc. after a long search.", "Gilead Sciences, Inc"),
        ("As of January 31, 2013, the company had many offices in the region.", "January 31, 2013"),
        ("They opened a small office in Mumbai, India, last year.", "Mumbai, India"),
        ("He later worked for the Bank of New York in a junior role.", "Bank of New York"),
        ("The firm paid a special dividend of $1.25 per share to its holders.", "$1.25 per share"),
        ("The airline moved its main office from Leeds to York in the spring.", "from Leeds to York"),
    ],
)
def test_names_dates_amounts_and_directions_stay_whole_or_go_whole(compressor, sentence, whole):
    marks = [word for word in whole.replace(",", "").split() if not word.islower()]
    for text in versions(compressor, sentence):
        assert whole in text or not any(mark in text for mark in marks)


@pytest.mark.parametrize(
    ("sentence", "needed"),
    [
        ("Deposits were down $36.9 million to $70.4 million.", ["down $36.9 million"]),
        ("Advertising expense was $50.8 million in the year.", ["Advertising"]),
        ("Domestic sales rose sharply after the long strike.", ["Domestic"]),
        (
            "Costs were $5 million and $4 million in 2010 and 2009, respectively.",
            ["$4 million", "2010 and 2009"],
        ),
        ("The company did not pay any large dividends in 2014.", ["large", "in 2014"]),
        ("The city banned old cars from the centre.", ["old", "from the centre"]),
        ("It is the biggest industrial group in India.", ["industrial", "in India"]),
        ("The former mayor allegedly took a large bribe.", ["former", "allegedly"]),
        ("The minister took the money, according to a local newspaper.", ["according to"]),
        ("The old bridge is unsafe, the chief engineer said.", ["engineer said"]),
        ("The club will build a new stadium if the council agrees.", ["if"]),
        ("They will hire a lawyer or an accountant.", [" or "]),
        ("She nearly won the long race.", ["nearly"]),
        ("The shop opens on all days except Sunday.", ["except Sunday"]),
    ],
)
def test_nothing_goes_whose_loss_would_change_the_claim(compressor, sentence, needed):
    for text in versions(compressor, sentence):
        assert all(words in text for words in needed)


def test_the_check_finds_a_deletion_that_changes_a_status():
    parser = fact_finder(english())
    structure = Structure(parser.run(tokenize("Perhaps the old firm closed. It was not opened.")))

    def verbs(*words):
        return structure.forms.take(misstated(structure, structure.form(*words), parser)).tolist()

    assert (verbs("perhaps"), verbs("not"), verbs("old")) == (["closed"], ["opened"], [])


def test_a_sentence_is_shortened_alike_wherever_it_stands(compressor):
    together = compressor.compress("\n".join(SENTENCES), tokenized=True)
    assert [r.text for r in together] == [shortened(compressor, s, tokenized=True).text for s in SENTENCES]


@pytest.mark.parametrize("seed", range(5))
def test_any_jumble_of_words_only_gets_shorter(compressor, seed):
    rng, words = random.Random(seed), [*" ".join(SENTENCES).split(), *'( ) " -- ; $ 5 and of \n\n'.split(" ")]
    for result in compressor.compress(" ".join(rng.choices(words, k=3000)), rate=0.5, max_chars=60):
        assert 0 < len(result.text) <= len(result.original)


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
    result = shortened(compressor, "The old minister signed the new agreement on Monday.", max_chars=limit)
    assert result.fits == (len(result.text) <= limit) == (limit > 32)


def test_what_fits_is_left_alone(compressor):
    text = "In spite of the rain, we do not stay."
    assert shortened(compressor, text, rate=1).text == shortened(compressor, text, max_chars=80).text == text


def test_a_paraphrase_comes_before_a_deletion(compressor):
    result = shortened(compressor, "In spite of the heavy rain, we walked home.", max_chars=40)
    assert result.text == "Despite the heavy rain, we walked home."


def test_an_apposition_goes_with_both_its_commas(compressor):
    result = shortened(compressor, "Helen Okoro, the chief executive, resigned.", max_chars=25)
    assert result.text == "Helen Okoro resigned."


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


VTT = """\
WEBVTT - The news
Kind: captions

STYLE
::cue { color: yellow }

NOTE Well, this very long remark is not a subtitle.

opening
00:01.000 --> 00:03.000 align:start
<v Ann>Well, the <b>new</b> mayor opened the <i>old bridge</i> at Smith &amp; Sons.

01:00:04.500 --> 01:00:06.500
Good <01:00:05.000>night.
"""


def test_webvtt_keeps_all_but_the_deleted_words(run):
    Path("film.vtt").write_text(VTT)
    assert run("compress", "film.vtt", "--rate", "1").stdout == VTT
    written = run("compress", "--max-chars", "44", text=VTT).stdout
    before, after = VTT.splitlines(), written.splitlines()
    assert [new for old, new in zip(before, after, strict=True) if old != new] == [
        "<v Ann>The mayor opened the <i>bridge</i> at Smith &amp; Sons."
    ]
    webvtt = pytest.importorskip("webvtt")
    assert [cue.start for cue in webvtt.from_string(written)] == ["00:00:01.000", "01:00:04.500"]


@pytest.mark.parametrize(
    "variant",
    [
        "\ufeff" + VTT.replace("\n", "\r\n"),
        VTT.rstrip(),
        VTT.replace("Sons.\n\n", "Sons.\n"),
        VTT.replace("\n\n", "\n\n\n"),
    ],
)
def test_webvtt_as_people_save_it(variant):
    assert format_vtt(parse_vtt(variant)) == VTT


@pytest.mark.parametrize(
    ("old", "new"), [("01:00:06.500", "six"), ("500 --> 01", "500 -> 01"), ("500 --> 01", "500 01")]
)
def test_a_broken_webvtt_cue_is_refused_and_not_lost(old, new):
    with pytest.raises(InputError, match="film.vtt:13:"):
        parse_vtt(VTT.replace(old, new), "film.vtt")


def test_subtitles_are_told_from_prose_and_may_be_in_utf16(run):
    Path("film.srt").write_text(SRT, encoding="utf-16")
    assert run("compress", "film.srt", "--rate", "1").stdout == SRT
    prose = "3:15 --> 4:00 is free\n"
    assert run("compress", "--rate", "1", text=prose).stdout == prose


def test_subtitles_replace_only_subtitles(run):
    Path("notes.txt").write_text("My notes")
    assert run("compress", "-o", "notes.txt", text=VTT).exit_code == 1
    assert Path("notes.txt").read_text() == "My notes"


@pytest.mark.parametrize("options", [[], ["--json"]])
@pytest.mark.parametrize("start", ["", "WEBVTT\n\n00:01.000 --> 00:09.000\n"])
def test_control_characters_are_escaped(run, options, start):
    printed = run("compress", *options, text=f"{start}The dog \x1b[2J barked \x07 \x9b.").stdout
    assert "dog" in printed and not {"\x1b", "\x07", "\x9b"} & set(printed)
