"""However a text is cut up and shared out, its names are those of the whole, and of no other text."""

import itertools
import json
import pickle
import random
import shutil
from pathlib import Path

import pytest
from clusters import cluster_that_loses_a_worker

import mbsp
from mbsp.data.relay import Handover, Relay
from mbsp.io import files
from mbsp.jobs.folder import FolderOutput
from mbsp.jobs.work import Work
from mbsp.lang.profile import english_profile
from mbsp.stages.names import NameKeeper
from mbsp.tokenizer import tokenize, tokenize_stream

SENTENCES = [
    "{given} {word} founded {other} Ltd. in Oslo.",
    "{word} Corp. makes pumps.",
    "{word} bought a mill.",
    "Customers praise {word}.",
    "We flew to {other}.",
    "She wrote a book.",
    "He sold it.",
    "It employs 400 people.",
    "The company bought {other}.",
    "The {word} Safety Agency ({word[0]}SA) sued him.",
    "The {word[0]}SA bought a boat.",
    "Prices rose.\n\n",
]


def story(seed, sentences=60, names=6):
    rng = random.Random(seed)
    syllables = ["".join(three) for three in itertools.product("bdkmnrtv", "aeiou", "lnrs")]
    words = ["".join(random.Random(n).choices(syllables, k=3)).title() for n in range(names)]
    return " ".join(
        rng.choice(SENTENCES).format(
            given=rng.choice(["Anna", "Peter", "Dr."]), word=rng.choice(words), other=rng.choice(words)
        )
        for _ in range(sentences)
    )


@pytest.fixture(scope="module")
def model():
    stages = [stage for stage in mbsp.load().stages if stage.name != "names"]
    after = [stage.name for stage in stages].index("entities") + 1
    return mbsp.Pipeline([*stages[:after], NameKeeper(), *stages[after:]], profile=english_profile())


@pytest.fixture
def command(run, model, monkeypatch):
    """Runs the command with that model, on pieces of a few sentences."""
    monkeypatch.setattr(files, "READ_SIZE", 300)
    monkeypatch.setattr("mbsp.cli._model.ModelChoice.load", lambda *_, **__: model)

    def lines(*arguments, text=None):
        result = run(*arguments, "-f", "jsonl", text=text)
        return [json.loads(line) for line in result.stdout.splitlines()] if not result.exit_code else None

    return lines


def names_of(doc):
    return [(e.start, e.type, e.confidence) for e in doc.entities], [fact.to_dict() for fact in doc.facts]


def named(facts):
    return [
        (f["subject_start"], f["subject"], f["subject_type"], f["object"], f["object_type"]) for f in facts
    ]


def test_the_stories_depend_on_earlier_sentences(model):
    doc = model(story(0))
    assert sum(fact.subject != fact.subject_span.text for fact in doc.facts) > 5
    assert doc.format("jsonl") != model.without("names")(story(0)).format("jsonl")


@pytest.mark.parametrize("seed", range(6))
def test_a_text_that_arrives_in_any_blocks_is_parsed_like_the_whole(model, seed):
    # The larger ones have more names than either memory holds.
    text, rng = story(seed, *((60, 6) if seed else (9000, 20_000))), random.Random(seed)
    cuts = [0, *sorted(rng.sample(range(len(text)), 40)), len(text)]
    blocks = [text[start:end] for start, end in itertools.pairwise(cuts)]
    finder = model.with_facts()
    parts = [batch for _, batch in finder.run_parts(tokenize_stream(blocks), threads=1 + seed % 4)]
    whole = finder.run(tokenize(text))
    for key in (
        "entities labels type",
        "tokens labels entity",
        "facts labels subject",
        "facts labels object",
    ):
        assert [value for part in parts for value in part.tolist(key)] == whole.tolist(key)


def test_no_name_passes_from_one_text_to_another(model):
    texts = [story(seed, seed % 7) for seed in range(60)]
    alone = [names_of(pickle.loads(pickle.dumps(model))(text)) for text in texts[:8]]
    alone += [names_of(model(text)) for text in texts[8:]]
    assert [names_of(doc) for doc in model.parse_many(texts)] == alone
    assert [names_of(doc) for doc in model.with_facts().parse_many(texts)] == alone
    assert [names_of(pickle.loads(pickle.dumps(doc))) for doc in model.parse_many(texts)] == alone


@pytest.mark.parametrize("threads", ["1", "4"])
def test_the_command_agrees_with_the_api(command, model, threads):
    texts = [story(seed, size) for seed, size in enumerate([3, 80, 80, 2, 4, 0, 50])]
    Path("all.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    docs = [model(text) for text in texts]
    facts = [fact.to_dict() for doc in docs for fact in doc.facts]
    assert named(command("facts", "all.jsonl", "--threads", threads)) == named(facts)
    sentences = command("parse", "--threads", threads, text=texts[1])
    assert sentences == [json.loads(line) for line in docs[1].format("jsonl").splitlines()]


def test_filters_give_the_results_of_parsing_all(command, model):
    texts = [story(seed, size) for seed, size in enumerate([80, *[8] * 30])]
    Path("all.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    bought = [fact for fact in command("facts", "all.jsonl") if fact["predicate"] == "buy"]
    assert command("facts", "all.jsonl", "--predicate", "buy") == bought
    pattern = mbsp.Pattern("praise ORG", model)
    matches = [(match.start, match.text) for text in texts for match in pattern.search(model(text))]
    assert matches
    assert [
        (match["start"], match["text"]) for match in command("search", "praise ORG", "all.jsonl")
    ] == matches


@pytest.mark.parametrize("lose_memories", [False, True])
def test_a_job_goes_on_with_the_names_that_it_had(command, monkeypatch, lose_memories):
    Path("long.txt").write_text(story(1))
    command("facts", "long.txt", "-o", "clean/")
    record, call, parsed = FolderOutput._record, Work.__call__, []

    def dying(output, entry):
        if entry.pieces == fatal:
            raise KeyboardInterrupt
        record(output, entry)

    monkeypatch.setattr(FolderOutput, "_record", dying)
    monkeypatch.setattr(Work, "__call__", lambda work, parcel: parsed.append(parcel) or call(work, parcel))
    for last in (2, 3, 5):
        fatal = last
        assert command("facts", "long.txt", "-o", "out/", "--threads", "1") is None
        for path in Path("out").glob(".*memories*") if lose_memories else ():
            path.write_bytes(path.read_bytes()[:-1])
        fatal = None
        parsed.clear()
        command("facts", "long.txt", "-o", "out/")
        assert parsed[0].piece.origin.passages[0].continued != lose_memories
        assert {path.name: path.read_bytes() for path in Path("out").iterdir()} == {
            path.name: path.read_bytes() for path in Path("clean").iterdir()
        }
        shutil.rmtree("out")


def test_a_cluster_that_loses_a_worker_gives_the_same_names(command, monkeypatch):
    Path("long.txt").write_text(story(2, 90))
    command("facts", "long.txt", "-o", "threads/")
    with cluster_that_loses_a_worker(monkeypatch, after_pieces=4) as cluster:
        assert command("facts", "long.txt", "-o", "workers/", "--scheduler", cluster.scheduler_address) == []
        assert not cluster.scheduler.extensions["variables"].variables
    assert Path("workers/long.txt.jsonl").read_bytes() == Path("threads/long.txt.jsonl").read_bytes()


def test_a_piece_that_fails_leaves_no_other_waiting(model):
    parts = list(tokenize_stream([story(seed) + "\n\n" for seed in range(4)]))
    del parts[1][1].tokens.labels["word"]
    with pytest.raises(ValueError, match="word"):
        list(model.run_parts(parts, threads=4))
    assert all(batch.relay is None or batch.relay.before.get("names") is not None for _, batch in parts)


@pytest.mark.parametrize("seed", range(5))
def test_a_damaged_memory_does_no_harm(model, seed):
    finder, rng, after = model.with_facts(), random.Random(seed), Handover()
    first, second = tokenize(story(seed)), tokenize(story(seed + 1))
    first.relay = Relay(Handover({}), after)
    finder.run(first)
    damaged = {stage: bytearray(memory) for stage, memory in after.memories.items()}
    for memory in damaged.values():
        for _ in range(10**seed):
            memory[rng.randrange(min(len(memory), 8000))] = rng.randrange(256)
    second.relay = Relay(Handover({stage: bytes(memory) for stage, memory in damaged.items()}), Handover())
    assert len(finder.run(second).facts.ints["token"]) > 30
