"""Sentences from a small grammar over WordNet's words, labelled by construction.

NLTK's corpora have few plain commands, object questions, double objects or lists, and those few use
the same handful of verbs. These sentences mean nothing, but show each construction with many words.
"""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import accumulate

from nltk.corpus import names, wordnet

from mbsp.corpus.dependencies import Tree

from .wordlists import headwords, inflections

CLASSES = {"N": "NOUN", "V": "VERB", "J": "ADJ", "R": "ADV", "D": "DET", "P": "PRON", "W": "PRON", "I": "ADP"}
CLASSES |= {"M": "AUX", "CC": "CCONJ", "CD": "NUM", "UH": "INTJ", "NNP": "PROPN", "POS": "PART"}
AGENTS = ("noun.person", "noun.group", "noun.animal")
THINGS = ("noun.artifact", "noun.food", "noun.communication", "noun.object", "noun.plant", "noun.possession")
FRAMES = {"transitive": {8, 9, 10, 11}, "intransitive": {1, 2}, "giving": {14, 15}}  # WordNet's verb frames
PREPOSITIONS = ("of", "of", "in", "in", "on", "at", "near", "from", "with", "for", "behind", "under")
TIMES = "day week year night month summer winter spring autumn morning evening weekend".split()


@dataclass
class Word:
    text: str
    tag: str
    label: str = ""
    left: list["Word"] = field(default_factory=list)
    right: list["Word"] = field(default_factory=list)

    def flattened(self, head: "Word | None" = None) -> Iterator[tuple["Word", "Word | None"]]:
        for word in self.left:
            yield from word.flattened(self)
        yield self, head
        for word in self.right:
            yield from word.flattened(self)


def comma() -> Word:
    return Word(",", ",", "punct")


class Grammar:
    def __init__(self, attested: Mapping[tuple[str, str], str], seed: int) -> None:
        self.chance = random.Random(seed)
        self.names = [name for name in names.words() if name.isalpha()]
        options = defaultdict(list)
        for (form, tag), lemma in inflections().items():
            options[lemma, tag].append(form)
        # WordNet does not say which irregular form is the past and which the participle; the text does.
        self.forms = {key: forms[0] for key, forms in options.items() if len(forms) == 1}
        for (form, tag), lemma in attested.items():
            if form in options.get((lemma, tag), ()):
                self.forms[lemma, tag] = form
        pools = defaultdict(list)
        for noun in headwords()["n"]:
            kind = wordnet.lemmas(noun, "n")[0].synset().lexname()
            if (noun, "NNS") in self.forms and not noun.endswith(("s", "ing")):
                pools["agent" if kind in AGENTS else "thing" if kind in THINGS else "other"].append(
                    (noun, "n")
                )
        for verb in headwords()["v"].keys() - {"be", "have", "do"}:
            frames = {frame for lemma in wordnet.lemmas(verb, "v")[:3] for frame in lemma.frame_ids()}
            if all((verb, tag) in self.forms for tag in ("VBZ", "VBD", "VBN", "VBG")):
                for pool in (pool for pool, wanted in FRAMES.items() if frames & wanted):
                    pools[pool].append((verb, "v"))
        nouns, verbs = headwords()["n"], headwords()["v"]
        # The verbs that are hardest to recognise: "Water the plants", "They ground the beans".
        pools["nounlike"] = [(v, "v") for v, _ in pools["transitive"] if nouns.get(v, 0) > max(verbs[v], 2)]
        pools["irregular"] = [(v, "v") for v, _ in pools["transitive"] if self.forms[v, "VBD"][-2:] != "ed"]
        pools["adjective"] = [(word, "a") for word, count in headwords()["a"].items() if count > 2]
        self.pools = {}
        for pool, words in pools.items():
            weights = (headwords()[kind][word] ** 0.4 + 0.05 for word, kind in sorted(words))
            self.pools[pool] = [word for word, _ in sorted(words)], list(accumulate(weights))

    def odds(self, probability: float) -> bool:
        return self.chance.random() < probability

    def pick(self, *options: str) -> str:
        return self.chance.choice(options)

    def draw(self, pool: str, tag: str) -> Word:
        words, weights = self.pools[pool]
        lemma = self.chance.choices(words, cum_weights=weights)[0]
        return Word(self.forms.get((lemma, tag), lemma), tag)

    def noun(self, label: str, pool: str, tag: str = "") -> Word:
        noun = self.draw(pool if self.odds(0.85) else "other", tag or self.pick("NN", "NN", "NNS"))
        if self.odds(0.2):
            noun.left = [self.draw("adjective", "JJ")]
            noun.left[0].label = "amod"
        if noun.tag == "NNS" and self.odds(0.2):
            noun.left.insert(0, Word(self.pick("two", "three", "four", "six", "ten"), "CD", "nummod"))
        elif self.odds(0.2):
            noun.left.insert(
                0, Word(self.pick("my", "his", "her", "our", "their", "its", "your"), "PRP$", "poss")
            )
        elif noun.tag == "NN" or self.odds(0.55):
            noun.left.insert(0, Word("a" if noun.tag == "NN" and self.odds(0.3) else "the", "DT", "det"))
        noun.label = label
        return noun

    def phrase(self, preposition: str = "", label: str = "prep") -> Word:
        return Word(preposition or self.pick(*PREPOSITIONS), "IN", label, right=[self.noun("pobj", "thing")])

    def person(self, label: str, tag: str = "") -> Word:
        if self.odds(0.15) and tag != "NNS":
            return Word(self.pick(*self.names), "NNP", label)
        if self.odds(0.5 if label == "dative" else 0.2):
            pronouns = {"NN": ("he", "she"), "NNS": ("we", "they", "you", "I")}.get(
                tag, ("he", "she", "we", "they")
            )
            return Word(
                self.pick(*pronouns if label.startswith("nsubj") else ("me", "him", "us", "them")),
                "PRP",
                label,
            )
        return self.noun(label, "agent" if label == "dative" or self.odds(0.6) else "thing", tag)

    def conjoin(self, first: Word, others: list[Word], joint: str = "and") -> None:
        for other in others:
            final = other is others[-1]
            first.right += [comma()] * (not final or (joint == "but") or self.odds(0.1 * len(others)))
            first.right += [Word(joint, "CC", "cc")] * final + [other]
            other.label = "conj"

    def argument(self, noun: Word, depth: int) -> Word:
        """A noun phrase, perhaps with a preposition, conjuncts or a relative clause."""
        draw = self.chance.random()
        if noun.tag == "PRP" or depth:
            return noun
        if draw < 0.12:
            noun.right = [self.phrase("of"), self.phrase()][self.odds(0.4) : 1 + self.odds(0.5)]
        elif draw < 0.26:
            self.conjoin(noun, [self.noun("", "thing") for _ in range(1 + self.odds(0.5))])
        elif draw < 0.4:
            noun.right = self.relative_clause(noun)
        return noun

    def relative_clause(self, noun: Word) -> list[Word]:
        pronoun, inverted = self.pick("who", "which", "that"), self.odds(0.45)
        word = Word("whom" if inverted and pronoun == "who" else pronoun, "WP" if pronoun == "who" else "WDT")
        word.label = "dobj" if inverted else "nsubj"
        tag = self.pick("VBD", "VBD", "VBP" if noun.tag == "NNS" else "VBZ")
        clause = self.draw("transitive", "VBD") if inverted else self.predicate(tag, 1)
        clause.left, clause.label = [word, self.person("nsubj")][: 1 + inverted], "relcl"
        return [comma(), clause, comma()] if pronoun != "that" and self.odds(0.5) else [clause]

    def predicate(self, tag: str, depth: int) -> Word:
        draw = self.chance.random()
        if draw < 0.15:
            verb = self.draw("intransitive", tag)
        elif draw < 0.3:
            verb = self.draw("giving" if self.odds(0.5) else "transitive", tag)
            verb.right = [self.person("dative"), self.noun("dobj", "thing", "NN")]
        else:
            hard = "irregular" if tag == "VBD" else "nounlike"
            verb = self.draw(hard if self.odds(0.25) else "transitive", tag)
            verb.right = [
                self.argument(self.noun("dobj", "thing") if self.odds(0.8) else self.person("dobj"), depth)
            ]
        if not depth and self.odds(0.25):
            verb.right.append(self.time() if self.odds(0.4) else self.phrase(self.pick(*PREPOSITIONS[2:])))
        elif not depth and self.odds(0.18):
            others = [self.predicate(tag, 1) for _ in range(1 + self.odds(0.35))]
            self.conjoin(verb, others, self.pick("and", "and", "and", "but"))
        return verb

    def time(self) -> Word:
        word, tag = self.pick("last JJ", "last JJ", "every DT", "this DT", "next JJ").split()
        modifier = Word(word, tag, "det" if tag == "DT" else "amod")
        return (
            Word("yesterday", "NN", "npadvmod")
            if self.odds(0.2)
            else Word(self.pick(*TIMES), "NN", "npadvmod", [modifier])
        )

    def statement(self, depth: int = 0) -> Word:
        number = self.pick("NN", "NN", "NNS")
        subject = self.argument(self.person("nsubj", number), depth)
        plural = number == "NNS" or any(word.label == "conj" for word in subject.right)
        verb = self.predicate(self.pick("VBD", "VBD", "VBP" if plural else "VBZ"), depth)
        verb.left = [self.time()] * self.odds(0.08) + [subject]
        if not depth and self.odds(0.08):
            self.conjoin(verb, [self.statement(1)], self.pick("and", "but"))
        return verb

    def command(self) -> Word:
        verb = self.predicate("VB", 0)
        if self.odds(0.15):
            verb.left = [Word("do", "VB", "aux"), Word(self.pick("not", "n't"), "RB", "neg")]
        elif self.odds(0.2):
            verb.left = [
                Word("please", "UH", "intj")
                if self.odds(0.6)
                else Word(self.pick("never", "always"), "RB", "advmod")
            ]
        return verb

    def question(self) -> Word:
        if self.odds(0.2):
            verb = self.predicate(self.pick("VBD", "VBZ"), 1)
            verb.left = [self.questioned("nsubj")]
            return verb
        number = self.pick("NN", "NNS")
        present, perfect = ("does VBZ VB", "has VBZ VBN") if number == "NN" else ("do VBP VB", "have VBP VBN")
        word, tag, form = self.pick(
            "did VBD VB", "did VBD VB", "will MD VB", "can MD VB", present, perfect
        ).split()
        fronted = self.odds(0.45)
        verb = self.draw("transitive", form) if fronted else self.predicate(form, 1)
        opening = [Word(self.pick("when", "where", "why", "how"), "WRB", "advmod")] * self.odds(0.35)
        verb.left = [
            *([self.questioned("dobj")] if fronted else opening),
            Word(word, tag, "aux"),
            self.person("nsubj", number),
        ]
        return verb

    def questioned(self, label: str) -> Word:
        if self.odds(0.5):
            return Word(self.pick("who", "what"), "WP", label)
        noun = self.draw("thing" if label == "dobj" else "agent", "NN")
        return Word(noun.text, "NN", label, [Word(self.pick("which", "which", "what"), "WDT", "det")])

    def item(self) -> Word:
        """A list item or heading with no verb."""
        noun, adjective = self.draw("thing", self.pick("NN", "NNS")), self.draw("adjective", "JJ")
        adjective.label = "amod"
        return Word(noun.text, noun.tag, "ROOT", [adjective])

    def sentence(self) -> tuple[list[str], Tree]:
        kinds = (self.statement, "."), (self.command, "."), (self.question, "?"), (self.item, "")
        make, stop = self.chance.choices(kinds, (6, 2, 2, 0.7))[0]
        root = make()
        pairs = list(root.flattened())
        while pairs[-1][0].tag == ",":
            pairs.pop()
        pairs = [
            pair
            for pair, after in zip(pairs, [*pairs[1:], (root, None)], strict=True)
            if not pair[0].tag == after[0].tag == ","
        ]
        pairs += [(Word(stop, ".", "punct"), root)] * (bool(stop) and self.odds(0.88))
        places = {id(word): place for place, (word, _) in enumerate(pairs)}
        words, tags = [word.text for word, _ in pairs], [word.tag for word, _ in pairs]
        classes = [CLASSES.get(tag, CLASSES.get(tag[0], "PUNCT")) for tag in tags]
        tree = Tree(
            classes,
            tags,
            list(words),
            [places.get(id(head), -1) for _, head in pairs],
            [word.label for word, _ in pairs],
        )
        words[0] = words[0][0].upper() + words[0][1:]
        return words, tree
