"""Parsers trained on small made-up treebanks, one like French and one like Turkish or Chinese."""

import json
import random
import subprocess
import sys

import pytest

import mbsp
from mbsp.errors import InputError, ModelError, SettingsError
from mbsp.io import modelfile
from mbsp.stages.lemma_ranking import Edit, edit_of
from mbsp.tokenizer import tokenize, tokenize_many, tokenize_stream

NOUNS = "chat chien loup renard lapin cheval voisin marin berger garçon".split()
VOWEL_NOUNS = "homme enfant oiseau ami".split()
VERBS = "mang regard cherch trouv aim chass".split()
SECRET = "zorglubpassword"


def conllu(rows, tokens=None):
    """Rows are (form, lemma, UPOS, XPOS, FEATS, head, label, glued); `tokens` has multiword forms by row."""
    lines = []
    for number, (*cells, glued) in enumerate(rows, 1):
        if number in (tokens or {}):
            lines.append(f"{number}-{number + 1}\t{tokens[number]}" + "\t_" * 8)
        lines.append("\t".join(map(str, [number, *cells, "_", "SpaceAfter=No" if glued else "_"])))
    return "\n".join(lines) + "\n\n"


def french(chance, noun=None):
    rows, tokens = [], {}

    def add(form, lemma, pos, features, head, label, glued=False):
        rows.append([form, lemma, pos, "_", features, head, label, glued])

    def phrase(head, label, word=None, plural=False):
        word = word or chance.choice(NOUNS + VOWEL_NOUNS)
        number, elided = "Number=Plur" if plural else "Number=Sing", word in VOWEL_NOUNS and not plural
        add("l'" if elided else "les" if plural else "le", "le", "DET", number, len(rows) + 2, "det", elided)
        add(word + "s" * plural, word, "NOUN", number, head, label)

    stem, kind = chance.choice(VERBS), chance.choice(["plain", "plain", "negated", "passive"])
    verb = 3 if kind == "plain" else 4
    phrase(verb, "nsubj:pass" if kind == "passive" else "nsubj", noun)
    if kind == "passive":
        add("est", "être", "AUX", "VerbForm=Fin", verb, "aux:pass")
        add(stem + "é", stem + "er", "VERB", "VerbForm=Part|Voice=Pass", 0, "root")
        add("par", "par", "ADP", "_", 7, "case")
        phrase(verb, "obl:agent")
    else:
        if kind == "negated":
            add("ne", "ne", "ADV", "Polarity=Neg", verb, "advmod")
        add(stem + "e", stem + "er", "VERB", "VerbForm=Fin", 0, "root")
        if kind == "negated":
            add("pas", "pas", "ADV", "Polarity=Neg", verb, "advmod")
        phrase(verb, "obj", plural=chance.random() < 0.3)
    if chance.random() < 0.4:
        tokens[len(rows) + 1] = "du"
        add("de", "de", "ADP", "_", len(rows) + 3, "case")
        phrase(len(rows) - 1, "nmod", chance.choice(NOUNS))
    rows[0][0], rows[-1][-1] = rows[0][0].capitalize(), True
    add(".", ".", "PUNCT", "_", verb, "punct")
    return conllu(rows, tokens)


def verb_final(chance, number):
    """Case tells the subject from the object, the verb's ending negates, and nearly every own tag is new."""
    subject, target, place = chance.sample("kedi köpek kuzu tilki kurt fare çoban".split(), 3)
    stem, negated = chance.choice(["gör", "sev", "bul"]), chance.random() < 0.3
    arguments = [
        [subject, subject, "NOUN", f"N{number}", "Case=Nom", 5, "nsubj", False],
        [target + "yi", target, "NOUN", f"A{number}", "Case=Acc", 5, "obj", False],
    ]
    chance.shuffle(arguments)
    polarity = "Polarity=Neg" if negated else "Polarity=Pos"
    rows = [
        [place + "de", place, "NOUN", "L", "Case=Loc", 5, "obl", False],
        ["ki", "ki", "ADP", "P", "_", 1, "case", False],
        *arguments,
        [stem + "me" * negated + "di", stem, "VERB", "V", polarity, 0, "root", True],
        [".", ".", "PUNCT", "Z", "_", 5, "punct", False],
    ]
    return conllu(rows, {1: place + "deki"})


def unspaced(chance):
    nouns, verbs = ["学生", "老师", "猫", "图书馆", "朋友"], ["喜欢", "看", "寻找"]
    words = [
        (chance.choice(nouns), "NOUN", 2, "nsubj"),
        (chance.choice(verbs), "VERB", 0, "root"),
        (chance.choice(nouns), "NOUN", 2, "obj"),
        ("。", "PUNCT", 2, "punct"),
    ]
    return conllu([[word, word, pos, "_", "_", head, label, True] for word, pos, head, label in words])


def trained(folder, sentences):
    path = folder / "treebank.conllu"
    path.write_text("".join(sentences), encoding="utf-8")
    mbsp.train(path).save(folder / "model.mbsp")
    return mbsp.load(folder / "model.mbsp")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("french")


@pytest.fixture(scope="module")
def model(folder):
    chance = random.Random(0)
    return trained(folder, [french(chance, SECRET if number == 7 else None) for number in range(300)])


def words_of(doc):
    return [[token.text for token in sentence.tokens] for sentence in doc.sentences]


def test_elisions_are_cut_and_contractions_expanded(model):
    text = "L’homme regarde le chat du voisin. Le loup mange l'oiseau."
    assert words_of(model(text)) == [
        ["L’", "homme", "regarde", "le", "chat", "de", "le", "voisin", "."],
        ["Le", "loup", "mange", "l'", "oiseau", "."],
    ]
    tokens = json.loads(model(text).format("jsonl").splitlines()[0])["tokens"]
    assert all(text[token["start"] : token["end"]] == token["text"] for token in tokens)
    assert [token["word"] for token in tokens if "word" in token] == ["de", "le"]


def test_given_words_are_left_alone(model):
    assert words_of(model.parse("le chat du voisin", tokenized=True)) == [["le", "chat", "du", "voisin"]]


def test_new_words_get_features_and_lemmas_by_analogy(model):
    tokens = list(model("Le chat dessèche les moutons.").tokens)
    assert [(token.lemma, token.morph) for token in (tokens[2], tokens[4])] == [
        ("dessècher", "VerbForm=Fin"),
        ("mouton", "Number=Plur"),
    ]


def test_negation_and_passives_come_from_the_treebank(model):
    doc = model("Le chat ne mange pas le lapin. Le lapin est chassé par le loup. Le loup aime le chien.")
    assert [(fact.subject, fact.predicate, fact.object, fact.status) for fact in doc.facts] == [
        ("Le chat", "manger", "le lapin", "negated"),
        ("le loup", "chasser", "Le lapin", "asserted"),
        ("Le loup", "aimer", "le chien", "asserted"),
    ]
    assert [triple.passive for triple in doc.triples] == [False, True, False]


def test_search_adapt_and_facts_use_the_models_language(model, folder):
    text = "Le chat mange le lapin du voisin. Le loup est chassé par l'homme."
    (folder / "text.txt").write_text(text, encoding="utf-8")
    search = [sys.executable, "-m", "mbsp", "search", "[lemma=chasser]", folder / "text.txt", "-f", "jsonl"]
    found = subprocess.run([*search, "--model", folder / "model.mbsp"], capture_output=True, check=True)
    assert json.loads(found.stdout)["text"] == "chassé"
    adapted = mbsp.adapt(terms={"lapin du voisin": "PET"}, model=model)
    assert [(entity.type, text[entity.start : entity.end]) for entity in adapted(text).entities] == [
        ("PET", "lapin du voisin")
    ]
    assert "le lapin du voisin" in [fact.object for fact in model(text).facts]


def test_case_and_endings_in_a_verb_final_language(tmp_path):
    chance = random.Random(0)
    model = trained(tmp_path, [verb_final(chance, number) for number in range(250)])
    text = "kurtdeki kediyi köpek görmedi. faredeki kedi köpekyi sevdi."
    doc = model(text)
    assert words_of(doc)[0] == ["kurtde", "ki", "kediyi", "köpek", "görmedi", "."]
    assert all(text[token.start : token.end] == token.text for token in doc.tokens)
    assert [(t.subject.text, t.object.text, t.negated, t.passive) for t in doc.triples] == [
        ("köpek", "kediyi", True, None),
        ("kedi", "köpekyi", False, None),
    ]
    assert doc.format("conllu").splitlines()[3].split("\t")[3:6] == ["NOUN", "L", "Case=Loc"]


def test_a_prefix_negates_a_new_verb(tmp_path):
    chance = random.Random(0)

    def sentence():
        stem, negated = "".join(chance.choices("abdkmoprstu", k=5)), chance.random() < 0.2
        features = "Polarity=Neg" if negated else "Polarity=Pos"
        verb = ["ne" * negated + stem + "uje", stem + "ovat", "VERB", "_", features, 0, "root", False]
        return conllu([["pes", "pes", "NOUN", "_", "_", 2, "nsubj", False], verb])

    doc = trained(tmp_path, [sentence() for _ in range(150)]).parse(
        "pes nepracuje\npes pracuje", tokenized=True
    )
    assert [(triple.verb.lemma, triple.negated) for triple in doc.triples] == [
        ("pracovat", True),
        ("pracovat", False),
    ]


def test_a_script_without_spaces_and_a_treebank_without_negation(tmp_path):
    chance = random.Random(0)
    doc = trained(tmp_path, [unspaced(chance) for _ in range(300)])("老师寻找图书馆。猫看朋友。")
    assert words_of(doc) == [["老师", "寻找", "图书馆", "。"], ["猫", "看", "朋友", "。"]]
    assert [triple.negated for triple in doc.triples] == [None, None]


def test_a_treebank_without_spacing_still_cuts_off_punctuation(tmp_path):
    chance = random.Random(0)
    model = trained(tmp_path, [french(chance).replace("SpaceAfter=No", "_") for _ in range(200)])
    assert words_of(model("Le chat mange le lapin. Le loup aime le chien."))[0][-2:] == ["lapin", "."]


@pytest.mark.parametrize("seed", range(8))
def test_streams_and_batches_split_as_a_whole_text_does(model, seed):
    chance = random.Random(seed)
    pieces = [
        *NOUNS,
        "Le",
        "du",
        "DU",
        "l'",
        ".",
        ". ",
        ". Le ",
        *" " * 12,
        "\n",
        "\r\n",
        "é",
        "e\u0301",
        "猫",
    ]
    pieces += ["(", "»", "12", "😀", "a@b.fr", "http://x.fr/a", "\u00ad", "\0"] + ["\n\n"] * (seed % 2)
    text = "".join(chance.choices(pieces, k=4000))

    def rows(batch, shift=0):
        ints, firsts = batch.tokens.ints, set(batch.sentence_bounds.tolist())
        columns = ints["start"] + shift, ints["end"] + shift, batch.tokens.labels["word"], ints["joined"]
        return [(*row, n in firsts) for n, row in enumerate(zip(*(c.tolist() for c in columns), strict=True))]

    whole, size = rows(tokenize(text, splitter=model.splitter)), chance.choice([37, 500, 3000])
    blocks = (text[start : start + size] for start in range(0, len(text), size))
    parts = list(tokenize_stream(blocks, splitter=model.splitter))
    assert len(parts) > 1
    assert [row for shift, batch in parts for row in rows(batch, shift)] == whole
    assert rows(tokenize_many([text, text], splitter=model.splitter)[0]) == whole * 2
    assert [(token.start, token.end, token.text) for token in model(text).tokens] == [
        row[:3] for row in whole
    ]
    kept = "".join(text[start:end] for start, end, _, joined, _ in whole if not joined)
    assert [c for c in kept if c.isalnum()] == [c for c in text if c.isalnum()]


def test_raw_scores_agree_with_udeval(model, tmp_path):
    udeval = pytest.importorskip("udtools.udeval")
    chance = random.Random(1)
    text = "".join(french(chance, chance.choice([None, "mouton", "du", "M.X", "a b"])) for _ in range(60))
    gold, found = tmp_path / "gold.conllu", tmp_path / "found.conllu"
    gold.write_text(text, encoding="utf-8")
    raw = "".join(token.text + token.after for example in mbsp.read_corpus(gold) for token in example.tokens)
    found.write_text(model(raw).format("conllu"), encoding="utf-8")
    with gold.open(encoding="utf-8") as one, found.open(encoding="utf-8") as other:
        theirs = udeval.evaluate(udeval.load_conllu(one, "gold", {}), udeval.load_conllu(other, "found", {}))
    ours = mbsp.evaluate(gold, model, raw=True)
    names = {"token": "Tokens", "sentence": "Sentences", "word": "Words", "upos": "UPOS", "lemma": "Lemmas"}
    for key, name in (names | {"features": "UFeats"}).items():
        assert ours[f"{key}_f1"] == pytest.approx(100 * theirs[name].f1, abs=0.006)
    assert ours["word_f1"] < 100
    checked = [sys.executable, "-c", "from udtools.cli import main; raise SystemExit(main())"]
    assert (
        subprocess.run([*checked, "--lang", "fr", "--level", "1", found], capture_output=True).returncode == 0
    )


def test_raw_scores_need_a_treebank(model):
    with pytest.raises(InputError, match="only CoNLL-U"):
        mbsp.evaluate([[("le", "DET"), ("chat", "NOUN")]], model, raw=True)


def test_a_saved_model_names_no_rare_word(model, folder):
    data = (folder / "model.mbsp").read_bytes()
    assert all(SECRET[3:].encode(encoding) not in data for encoding in ("utf-8", "utf-32-le"))


def test_a_wrong_tokenizer_window_is_explained(model, folder):
    with pytest.raises(SettingsError, match=r"\[tokenizer\]: there is no feature tag"):
        mbsp.train(folder / "treebank.conllu", settings={"tokenizer": {"passes": [{"descents": ["tag"]}]}})


@pytest.mark.parametrize("column", range(3))
def test_a_forged_rule_is_refused(model, folder, tmp_path, column):
    state = modelfile.load(folder / "model.mbsp", "pipeline")
    multiwords = state["profile"]["tokenizer"]["multiwords"]
    multiwords["rules"] = multiwords["rules"].copy()
    multiwords["rules"][0, column] = 10**6
    modelfile.save(tmp_path / "forged.mbsp", "pipeline", state)
    with pytest.raises(ModelError, match="malformed"):
        mbsp.load(tmp_path / "forged.mbsp")


@pytest.mark.parametrize(
    ("word", "lemma", "edit"),
    [
        ("mangé", "manger", Edit(1, "", "", "er")),
        ("nepoužije", "použít", Edit(3, "ne", "", "ít")),
        ("opgebeld", "opbellen", Edit(1, "ge", "", "len")),
        ("häuser", "haus", Edit(2, "ä", "a", "")),
    ],
)
def test_edits_reach_prefixes_and_the_inside(word, lemma, edit):
    assert edit_of(word, lemma) == edit


def test_english_universal_tags_follow_the_guidelines_without_a_stage_for_them():
    rows = mbsp.load().without("pos")("Does anyone want this?").format("conllu").splitlines()[2:6]
    assert [row.split("\t")[3] for row in rows] == ["AUX", "PRON", "VERB", "PRON"]
