"""Generated clauses with a time, a place or an agent.

FrameNet and PropBank seldom have a named place after an object, or a deadline after a passive.
"""

from calendar import day_name, month_name
from collections.abc import Iterator

from mbsp.data.corpus import Example, Link

from .amounts import day
from .generated import TIMES, Grammar, Word
from .names import places


def words_of(phrase: Word) -> list[str]:
    return [token.text for token in phrase.tokens()]


def time(grammar: Grammar) -> list[str]:
    pick, year = grammar.pick, str(grammar.chance.randrange(1700, 2030))
    relative = pick("by", "by", "before", "after", "until")
    return grammar.chance.choice(
        [
            words_of(grammar.time()),
            [pick("on", relative), pick(*day_name)],
            [pick("in", relative), pick(year, pick(*month_name[1:]))],
            [pick("at", relative), pick("noon", "midnight", "dawn", "dusk", "sunset")],
            [pick("on", relative), *day(grammar.chance).replace(",", " ,").split()],
            [relative, "next", pick(*TIMES)],
        ]
    )


def examples(grammar: Grammar, count: int) -> Iterator[Example]:
    for _ in range(count):
        place = grammar.pick(*places()[""]) if grammar.odds(0.5) else grammar.names.place()
        adverbials = {"LOC": ["in", *place.split()], "TMP": time(grammar)}
        if passive := grammar.odds(0.5):
            agent = grammar.person("pobj")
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
