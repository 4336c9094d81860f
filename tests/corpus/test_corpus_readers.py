import gzip
import json
import random

import pytest
import toy_treebank as toy

import mbsp
from mbsp import InputError, SettingsError
from mbsp.corpus.reading import FORMATS, read_corpus_lines
from mbsp.data.corpus import Corpus, Example, Link

EXAMPLES = toy.sentences(12)
LAYERS = ("tag", "chunk", "entity")
COLUMNS = toy.columns(EXAMPLES, *LAYERS)
TABS = toy.columns(EXAMPLES, *LAYERS, separator="\t")
TAGGED = "".join(" ".join(map("/".join, row)) + "\n" for row in toy.rows(EXAMPLES, "tag"))
CONLLU = """\
# text = Ann's dog can't read 10 000 books.
1-2|Ann's|_|_|_|_|_|_|_|_
1|Ann|Ann|PROPN|NNP|_|3|nmod:poss|_|_
2|'s|'s|PART|POS|_|1|case|_|_
3|dog|dog|NOUN|NN|_|6|nsubj|_|_
4|ca|can|AUX|MD|_|6|aux|_|_
5|n't|not|PART|RB|_|6|advmod|_|_
6|read|read|VERB|VB|_|0|root|_|_
6.1|read|read|VERB|VB|_|_|_|_|_
7|10 000|10 000|NUM|CD|_|8|nummod|_|_
8|books|book|NOUN|NNS|_|6|obj|_|SpaceAfter=No
9|.|.|PUNCT|.|_|6|punct|_|_

""".replace("|", "\t")
TREE = """\
( (S (NP-SBJ (DT The) (NN dog))
     (VP (VBD ate) (NP (NN bread)) (ADVP (-NONE- *)) (PP-LOC (IN in) (NP (NNP Ghent))))
     (. .)) )
"""
SLASH = (
    "I/PRP/B-NP/O/NP-SBJ-1/O/i ate/VBD/B-VP/O/VP-1/A1/eat pizza/NN/B-NP/O/NP-OBJ-1/O/pizza "
    "with/IN/B-PP/B-PNP/O/P1/with A&slash;B/NNP/B-NP/I-PNP/O/P1/a&slash;b\n"
)
JSONL = (
    '{"tokens": [{"text": "I", "start": 0, "end": 1, "tag": "PRP"}, '
    '{"text": "ran", "start": 2, "end": 5, "tag": "VBD"}], '
    '"chunks": [{"type": "NP", "start": 0, "end": 1}, {"type": "VP", "start": 2, "end": 5}], '
    '"relations": [{"type": "SBJ", "verb": 1, "argument": 0}]}\n'
    '{"tokens": ["Ann", "left"], "pos": ["NNP", "VBD"], "ner_tags": ["B-PER", "O"]}\n'
)


@pytest.fixture
def read(tmp_path):
    def read_text(text, **options):
        (tmp_path / "corpus.txt").write_bytes(text.encode())
        return list(mbsp.read_corpus(tmp_path / "corpus.txt", **options))

    return read_text


@pytest.mark.parametrize(
    "text",
    [
        COLUMNS,
        TABS,
        COLUMNS.rstrip(),
        "\n".join(line and f"{line} -X-" for line in COLUMNS.split("\n")),
        COLUMNS.replace("\n", "\r\n"),
        COLUMNS.replace("\n", "  \n").replace(" ", "   "),
        COLUMNS.replace("\n\n", "\n\n\n\n"),
        COLUMNS.replace("\n\n", "\n<utt>\n"),
        COLUMNS.replace("\n\n", "\n\n# a new sentence\n"),
        COLUMNS.replace("\n\n", "\n\n-DOCSTART- -X- O O\n\n"),
        "\ufeff-DOCSTART-\t17\n" + TABS,
        TABS.replace("\t", ",").replace("\n\n", "\n,,,\n"),
        "My corpus\n\nWord;POS;Chunk;NER\n" + TABS.replace("\t", ";"),
    ],
    ids=range(13),
)
def test_columns_read_alike_however_they_were_saved(read, text):
    assert toy.rows(read(text), *LAYERS) == toy.rows(EXAMPLES, *LAYERS)


@pytest.mark.parametrize(
    "tags", ["B-X I-X B-X O B-Y", "I-X I-X B-X O I-Y", "B-X E-X S-X O S-Y", "B-X L-X U-X O U-Y"]
)
def test_span_schemes_become_iob2(read, tags):
    (example,) = read("".join(f"word{at} {tag}\n" for at, tag in enumerate(tags.split())))
    assert example.labels == {"entity": ["B-X", "I-X", "B-X", "O", "B-Y"]}


@pytest.mark.parametrize("separator", [" ", "\t"])
def test_a_word_may_hold_a_space_or_be_a_hash(read, separator):
    rows = [("New York", "NNP", "B-NP"), ("#", "#", "B-NP"), ("#tag", "NN", "I-NP")]
    text = toy.columns(EXAMPLES, "tag", "chunk", separator=separator) + "\n".join(map(separator.join, rows))
    assert toy.rows(read(text), "tag", "chunk")[-1] == rows


@pytest.mark.parametrize("text", [TAGGED, TAGGED.replace("/", "_"), TAGGED.replace("\n", " <utt>\r\n")])
def test_tagged_text(read, text):
    assert toy.rows(read(text), "tag") == toy.rows(EXAMPLES, "tag")


@pytest.mark.parametrize(
    ("line", "words"),
    [("Run/VB", ["Run"]), ("1/2/CD cup/NN and\\/or/CC", ["1/2", "cup", "and/or"]), ("#/# 5/CD", ["#", "5"])],
)
def test_one_typed_sentence_is_recognised(line, words):
    (example,) = read_corpus_lines("typed", [line])
    assert (example.words, list(example.labels)) == (words, ["tag"])


def test_conllu_skips_what_is_no_word_and_derives_chunks_and_relations(read):
    (example,) = read(CONLLU)
    assert example.words == ["Ann", "'s", "dog", "ca", "n't", "read", "10 000", "books", "."]
    assert example.labels["chunk"] == "B-NP B-NP I-NP B-VP I-VP I-VP B-NP I-NP O".split()
    assert {Link(5, 2, "SBJ"), Link(5, 7, "OBJ")} <= set(example.links["relation"])
    assert (example.labels["tag"][0], example.labels["lemma"][3]) == ("NNP", "can")
    assert read(CONLLU, tag_column="upos")[0].labels["tag"][0] == "PROPN"
    assert read(CONLLU.replace("\n", "\r\n")) == [example]


def test_trees_give_chunks_relations_and_functions(read):
    first, second = read(TREE + " ".join(TREE.split()))
    assert first == second
    assert first.words == "The dog ate bread in Ghent .".split()
    assert first.labels["chunk"] == "B-NP I-NP B-VP B-NP B-PP B-NP O".split()
    assert sorted(first.links["relation"]) == [Link(2, 1, "SBJ"), Link(2, 3, "OBJ")]
    assert first.links["function"] == [Link(2, 4, "LOC")]
    assert read(json.dumps({"tree": TREE})) == [first]


def test_slash_lines_and_json_lines(read):
    (example,) = read(SLASH)
    assert (example.words[-1], example.labels["lemma"][1]) == ("A/B", "eat")
    assert example.links == {"relation": [(1, 0, "SBJ"), (1, 2, "OBJ")], "attachment": [(1, 3, "PP")]}
    first, second = read(JSONL)
    assert (first.labels["chunk"], first.links) == (["B-NP", "B-VP"], {"relation": [(1, 0, "SBJ")]})
    assert second.labels == {"tag": ["NNP", "VBD"], "entity": ["B-PER", "O"]}


def test_a_folder_is_read_in_order_without_its_readme(tmp_path):
    (tmp_path / "README").write_text("Two small files.")
    (tmp_path / "b.txt").write_text(TAGGED, encoding="utf-8")
    (tmp_path / "a.conllu.gz").write_bytes(gzip.compress(CONLLU.encode()))
    corpus = Corpus.of(mbsp.read_corpus(tmp_path))
    assert corpus.sources.tolist() == ["a"] + ["b"] * len(EXAMPLES)
    assert corpus.annotated["chunk"].tolist() == [True] + [False] * len(EXAMPLES)


def test_nltk_readers_give_their_richest_view(tmp_path, monkeypatch):
    import nltk
    from nltk.corpus import reader

    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    for name, text in {"trees": TREE, "tagged": TAGGED, "iob": toy.columns(EXAMPLES, "tag", "chunk")}.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    (parsed,) = mbsp.read_corpus(reader.BracketParseCorpusReader(str(tmp_path), ["trees"]))
    assert Link(2, 1, "SBJ") in parsed.links["relation"]
    tagged = mbsp.read_corpus(reader.TaggedCorpusReader(str(tmp_path), ["tagged"]))
    assert toy.rows(tagged, "tag") == toy.rows(EXAMPLES, "tag")
    chunked = reader.ConllChunkCorpusReader(str(tmp_path), ["iob"], ("NP", "VP", "PP"))
    for corpus in (chunked, chunked.iob_sents(), chunked.chunked_sents()):
        assert toy.rows(mbsp.read_corpus(corpus), "tag", "chunk") == toy.rows(EXAMPLES, "tag", "chunk")


def test_columns_that_are_ambiguous_can_be_named(read):
    text = toy.columns(EXAMPLES, "tag", "tag", "entity")
    with pytest.raises(InputError, match="corpus.txt:1: cannot tell .* --columns word,tag,_,entity"):
        read(text)
    assert list(read(text, columns="word,tag,_,entity")[0].labels) == ["tag", "entity"]
    with pytest.raises(SettingsError, match="no role 'colour'"):
        read(text, columns="word,colour")


END = COLUMNS.count("\n") + 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", ": there are no sentences"),
        ("# only a comment\n\n-DOCSTART- O\n", ": there are no sentences"),
        ("It was a dark night.\nThe rain fell in torrents, they say.\nSo it goes.\n", ":1: .* plain text"),
        ("*/-NONE-\n", ": there are no sentences"),
        ("a\0b\0", ":1: this is not text"),
        (COLUMNS + "dog NN\n", f":{END}: expected 4 columns .* but found 2"),
        (COLUMNS + "dog NN B-NP O O\n", f":{END}: expected 4 columns .* but found 5"),
        (TABS + "dog\tNN\tB-NP\n", f":{END}: expected 4 columns .* but found 3"),
        (COLUMNS + "dog NN noun O\n", f":{END}: 'noun' is no chunk tag"),
        (TAGGED + "the/DT dog\n", ":13: 'dog' should be 2 fields"),
        (CONLLU.replace("\tnsubj", ""), ":5: CoNLL-U has 10 columns"),
        (CONLLU.replace("6\tnsubj", "60\tnsubj"), ":5: the head '60'"),
        (CONLLU.replace("0\troot", "3\troot"), r":\d+: the heads of this word lead back"),
        (CONLLU.replace("4\tca", "5\tca"), ":6: expected word number 4"),
        (TREE + TREE[:-3], ":4: the tree that starts here lacks 1"),
        (TREE + ")", ":4: '\\)' stands outside"),
        (SLASH.replace("VP-1", "VP-2"), ":1: NP-SBJ-1 has no verb"),
        (JSONL + "{", ":3: this line is not one JSON object"),
        (JSONL.replace('"verb": 1', '"verb": 7'), ":1: there is no chunk 7"),
    ],
    ids=range(19),
)
def test_bad_input_names_its_line_and_cause(read, text, message):
    with pytest.raises(InputError, match=f"corpus.txt{message}"):
        read(text)


@pytest.mark.parametrize(
    "sentence",
    [
        ["no", "tags"],
        [("a", "DT"), ("dog",)],
        Example(["a"], {"tag": []}),
        Example(["a"], {}, {"x": [(0, 1, "")]}),
    ],
)
def test_bad_sentences_in_memory_are_numbered(sentence):
    with pytest.raises(InputError, match="sentence:2: "):
        list(mbsp.read_corpus([[("a", "DT")], sentence]))


PIECES = [*' \t\n\r/_#()[]{}",;|-:=*0²\xa0é', "\n\n", "<utt>", "-NONE-", "B-", "O", "-1", "1.5", "null", "[]"]


def damaged(text, rng):
    for _ in range(rng.randint(1, 4)):
        start = rng.randrange(len(text) + 1)
        end = start + rng.choice([0, 0, 1, 1, 2, 5, 30, 1000])
        text = text[:start] + rng.choice(["", rng.choice(PIECES), text[start:end] * 2]) + text[end:]
    return text


SAMPLES = [COLUMNS[:300], TABS[:300], "word,tag\n" + "a,DT\n" * 3, TAGGED[:200], CONLLU, TREE, SLASH, JSONL]


@pytest.mark.parametrize("text", SAMPLES, ids=range(len(SAMPLES)))
def test_damaged_files_are_read_consistently_or_refused(text, effort):
    rng = random.Random(0)
    for _ in range(300 * effort):
        lines, format = damaged(text, rng).splitlines(), rng.choice([*[None] * 14, *FORMATS])
        try:
            examples = list(read_corpus_lines("fuzz", lines, format))
        except InputError as error:
            assert str(error).split(":")[1].isdecimal(), lines
            continue
        for example in examples:
            size = len(example.words)
            assert all(example.words) and all(len(labels) == size for labels in example.labels.values()), (
                lines
            )
            assert all(
                0 <= end < size for links in example.links.values() for link in links for end in link[:2]
            )
        Corpus.of(examples)
