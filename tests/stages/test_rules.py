"""The cascade's rules, on sentences whose tags and chunks are given."""

import random
from copy import deepcopy
from itertools import pairwise

import numpy as np
import pytest

from mbsp.data.spans import read_spans
from mbsp.data.strings import Column, Strings
from mbsp.lang.profile import english_profile
from mbsp.learn.labeling.labeler import Guesses
from mbsp.stages import Attacher, RelationFinder
from mbsp.stages.phrases import find_phrases
from mbsp.stages.tokens import token_columns
from mbsp.stages.units import Units
from mbsp.tokenizer import from_words, tokenize

LEMMAS = {"was": "be", "is": "be", "has": "have", "Has": "have", "been": "be"}


def chunked(*sentences, profile=None):
    """From text like "[NP the/DT cat/NN] ./."."""
    words, tags, chunks = [], [], []
    for sentence in sentences:
        words.append([])
        label = "O"
        for item in sentence.split():
            if item.startswith("["):
                label = f"B-{item[1:]}"
                continue
            word, tag = item.removesuffix("]").split("/")
            words[-1].append(word)
            tags.append(tag)
            chunks.append(label)
            label = "O" if item.endswith("]") else label.replace("B-", "I-")
    batch = from_words(words)
    batch.profile = profile
    batch.tokens.labels["tag"] = Column.of(tags)
    batch.tokens.labels["lemma"] = batch.tokens.labels["word"].renamed(lambda word: LEMMAS.get(word, word))
    batch.chunks = read_spans(Column.of(chunks), batch.sentence_bounds)
    find_phrases(batch)
    return batch


def words_at(batch, tokens):
    return batch.tokens.labels["word"].take(tokens).tolist()


def pairs_of(stage, batch):
    heads, anchors = Units.of(batch).heads, stage.frame(batch).anchors
    return list(zip(*(words_at(batch, heads[anchors[end]]) for end in ("head", "")), strict=True))


def test_a_straight_quote_opens_or_closes_by_its_neighbours_and_then_by_its_count():
    forms = token_columns(tokenize('He said "no" to it.\n\nA " b " c ``d\'\''))["form"].tolist()
    assert "".join(form for form in forms if not form.isalpha()) == "“”.“”“”"


def test_a_head_is_the_last_word_of_its_chunks_own_kind():
    batch = chunked("[NP the/DT rest/NN too/RB] [VP has/VBZ left/VBN not/RB] [ADJP very/RB glad/JJ]")
    assert words_at(batch, batch.chunks.ints["head"]) == ["rest", "left", "glad"]


@pytest.mark.parametrize(
    ("sentences", "openers"),
    [
        (["[PP in/IN] [NP Ghent/NNP] [NP today/NN]"], [0, 0, -1]),
        (["[PP from/IN] [PP under/IN] [NP it/PRP]"], [0, 0, 0]),
        (["[PP with/IN] “/`` [NP Al/NNP] [NP 's/POS tea/NN]"], [0, 0, 0]),
        (["[PP with/IN] ,/, [NP tea/NN]"], [-1, -1]),
        (["[PP in/IN] [VP going/VBG]"], [-1, -1]),
        (["[PP for/IN]", "[NP Tea/NN]"], [-1, -1]),
    ],
)
def test_a_pnp_is_prepositions_and_the_noun_phrase_that_touches_them(sentences, openers):
    assert chunked(*sentences).chunks.ints["pnp"].tolist() == openers


def test_each_unit_has_the_symbol_of_its_kind():
    batch = chunked(
        "[NP Al/NNP] [NP 's/POS cat/NN] ,/, [NP which/WDT] [VP sat/VBD] [PP on/IN] [NP it/PRP] and/CC",
        "[ADVP Why/WRB] did/VBD [VP go/VB] [PRT up/RP] [VP to/TO see/VB] [SBAR if/IN] [VP seen/VBN] ./.",
    )
    units = Units.of(batch)
    assert "".join(map(chr, units.symbols)) == "N,WVP&" + "wxBrTSD:"
    assert units.bounds.tolist() == [0, 6, 14]
    assert words_at(batch, units.heads[[0, 4]]) == ["cat", "it"]


@pytest.mark.parametrize(
    ("sentence", "passive"),
    [
        ("[NP It/PRP] [VP was/VBD sold/VBN]", True),
        ("[NP It/PRP] [VP has/VBZ been/VBN sold/VBN]", True),
        ("[NP tea/NN] [VP sold/VBN]", True),
        ("[NP It/PRP] [VP has/VBZ sold/VBN]", False),
        ("Has/VBZ [NP it/PRP] [VP sold/VBN]", False),
        ("[NP It/PRP] [VP was/VBD selling/VBG]", False),
    ],
)
def test_a_participle_is_passive_unless_it_makes_a_perfect(sentence, passive):
    assert Units.of(chunked(sentence)).passive[-1] == passive


def test_only_a_noun_on_the_left_is_a_candidate_beyond_another_verb():
    batch = chunked("[NP a/NN] [ADVP b/RB] [VP c/VBD] [VP d/VBD] [NP e/NN]", "[NP f/NN]")
    assert pairs_of(RelationFinder, batch) == [("c", "a"), ("c", "b"), ("d", "a"), ("d", "e")]


def test_the_profile_says_how_far_a_link_reaches():
    profile = deepcopy(dict(english_profile()))
    profile["grammar"]["reach"]["relations_left"] = 1
    assert pairs_of(RelationFinder, chunked("[NP a/NN] [NP b/NN] [VP c/VBD]", profile=profile)) == [
        ("c", "b")
    ]


def test_only_a_phrase_that_opens_its_clause_attaches_to_a_later_verb():
    batch = chunked("[PP In/IN] [NP a/NN] [NP b/NN] [PP of/IN] [NP c/NN] [VP d/VBD]")
    assert pairs_of(Attacher, batch) == [("d", "a"), ("a", "c"), ("b", "c")]


@pytest.mark.parametrize("seed", range(10))
def test_paths_and_rivals_agree_with_a_search_of_all_pairs(seed):
    chance = random.Random(seed)
    items = ["[NP n/NN]", "[NP n/NN]", "[VP v/VBD]", "[VP to/TO v/VB]", ",/,", "and/CC", "[ADVP a/RB]"]
    batch = chunked(*(" ".join(chance.choices(items, k=14)) for _ in range(4)))
    frame, symbols = RelationFinder.frame(batch), "".join(map(chr, Units.of(batch).symbols))
    pairs = list(zip(frame.anchors["head"].tolist(), frame.anchors[""].tolist(), strict=True))
    between = [symbols[min(pair) + 1 : max(pair)] for pair in pairs]
    assert frame.own["path"].tolist() == between
    assert frame.own["core"].tolist() == [path.replace("A", "") for path in between]

    guesses = Guesses.blank(len(frame), Strings.of(["", "SBJ"]))
    strengths = np.random.default_rng(seed).permutation(np.linspace(0.011, 0.987, len(frame)))
    guesses.scores[:, 0] = np.log(1 - strengths)
    for row, ((head, focus), found) in enumerate(
        zip(pairs, frame.context(guesses)["rival"].tolist(), strict=True)
    ):
        rivals = [(strengths[i], h) for i, (h, f) in enumerate(pairs) if f == focus and i != row]
        strength, rival = max(rivals, default=(0, 0))
        band = "strong" if strength > 0.9 else "fair" if strength > 0.5 else "weak"
        place = "farther" if abs(rival - focus) > abs(head - focus) else "nearer"
        assert found == (f"{band} {place}" if strength > 0.1 else "none")


@pytest.mark.parametrize("seed", range(10))
def test_spans_agree_with_reading_a_tag_at_a_time(seed):
    tags = random.Random(seed).choices(["O", "B-X", "I-X", "E-X", "S-X", "I-Y", "B-Y"], k=40)
    bounds, expected = np.array([0, 9, 25, 40], np.int32), []
    for start, stop in pairwise(bounds):
        for token in range(start, stop):
            tag, before = tags[token], tags[token - 1] if token > start else "O"
            if tag[0] in "IE" and before[0] in "BI" and before[2:] == tag[2:]:
                expected[-1][1] += 1
            elif tag != "O":
                expected.append([token, token + 1, tag[2:]])
    spans = read_spans(Column.of(tags), bounds)
    found = zip(spans.ints["start"], spans.ints["end"], spans.labels["type"].tolist(), strict=True)
    assert list(map(list, found)) == expected
