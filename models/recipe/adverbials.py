"""Generated clauses with a time, a place or an agent.

The Treebank sample and FrameNet seldom have a named place after an object, or "by Friday" after a passive.
"""

from collections.abc import Iterator

from nltk.corpus import gazetteers

from mbsp.data.corpus import Example, Link

from .generated import TIMES, Grammar, Word

DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()
MONTHS = "January February March April May June July August September October November December".split()


def words_of(phrase: Word) -> list[str]:
    return [word.text for word, _ in phrase.flattened()]


def time(grammar: Grammar) -> list[str]:
    pick, year = grammar.pick, str(grammar.chance.randrange(1700, 2030))
    relative = pick("by", "by", "before", "after", "until")
    return grammar.chance.choice(
        [
            words_of(grammar.time()),
            [pick("on", relative), pick(*DAYS)],
            [pick("in", relative), pick(year, pick(*MONTHS))],
            [pick("at", relative), pick("noon", "midnight", "dawn", "dusk", "sunset")],
            [relative, "next", pick(*TIMES)],
        ]
    )


def examples(count: int) -> Iterator[Example]:
    grammar, places = Grammar({}, seed=1), gazetteers.words(["countries.txt", "uscities.txt"])
    for _ in range(count):
        adverbials = {"LOC": ["in", *grammar.pick(*places).split()], "TMP": time(grammar)}
        if passive := grammar.odds(0.5):
            agent = (
                grammar.noun("", "agent") if grammar.odds(0.7) else Word(grammar.pick(*grammar.names), "NNP")
            )
            adverbials = {"LGS": ["by", *words_of(agent)], **adverbials}
            auxiliary = grammar.pick("was", "was", "will be", "must be", "has been").split()
            words = [*words_of(grammar.noun("", "thing", "NN")), *auxiliary]
        else:
            words = words_of(grammar.person("nsubj"))
        verb, links = len(words), []
        words.append(grammar.draw("transitive", "VBN" if passive else "VBD").text)
        words += [] if passive else words_of(grammar.noun("", "thing"))
        for function, phrase in adverbials.items():
            if grammar.odds(0.5):
                links.append(Link(verb, len(words), function))
                words += phrase
        words[0] = words[0][0].upper() + words[0][1:]
        yield Example([*words, "."], links={"function": links}, source="generated")
