"""Sentences from a small grammar over WordNet's words, labelled by construction.

Prose has few plain commands, object questions, double objects, headlines or lists, and those few use
the same handful of verbs. These sentences mean nothing, but show each construction with many words.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import accumulate

from nltk.corpus import wordnet

from .amounts import amount
from .chance import Chance
from .names import Names
from .restyle import DO, title_case
from .sentences import Sentence, Token, capitalized
from .wordlists import headwords, inflections

AGENTS = ("noun.person", "noun.group", "noun.animal")
THINGS = ("noun.artifact", "noun.food", "noun.communication", "noun.object", "noun.plant", "noun.possession")
FRAMES = {
    "transitive": {8, 9, 10, 11},
    "intransitive": {1, 2},
    "giving": {14, 15},
    "naming": {5},
}  # WordNet's verb frames
PREPOSITIONS = ("of", "of", "in", "in", "on", "at", "near", "from", "with", "for", "behind", "under")
AUXILIARIES = {  # the word, its tag, and that of the verb after it
    "NN": ("does VBZ VB", "does VBZ VB", "has VBZ VBN", "is VBZ VBG", "was VBD VBG"),
    "NNS": ("do VBP VB", "do VBP VB", "have VBP VBN", "are VBP VBG", "were VBD VBG"),
}
OPENERS = {
    "LOC": "in in in near from to",
    "DATE": "on on on before after until by since from",
    "TIME": "at at before after by until",
    "MONEY": "for at with",
}
TIMES = "day week year night month summer winter spring autumn morning evening weekend".split()


@dataclass
class Word:
    text: str
    tag: str
    label: str = ""
    left: list["Word"] = field(default_factory=list)
    right: list["Word"] = field(default_factory=list)
    entity: str = "O"

    @classmethod
    def of(cls, phrase: Sentence, label: str) -> "Word":
        *left, last = (cls(token.text, token.tag, token.label, entity=token.entity) for token in phrase)
        return cls(last.text, last.tag, label, left, entity=last.entity)

    def tokens(self, head: Token | None = None) -> Iterator[Token]:
        token = Token(self.text, self.tag, self.label, head, self.entity)
        for word in self.left:
            yield from word.tokens(token)
        yield token
        for word in self.right:
            yield from word.tokens(token)


def comma() -> Word:
    return Word(",", ",", "punct")


class Grammar:
    def __init__(self, attested: Mapping[tuple[str, str], str], companies: list[str], chance: Chance) -> None:
        self.chance, self.odds, self.pick = chance, chance.odds, chance.pick
        self.names = Names(
            companies, sorted(noun for noun, n in headwords()["n"].items() if n and noun[3:]), chance
        )
        options = defaultdict(list)
        for (form, tag), lemma in inflections().items():
            options[lemma, tag].append(form)
        # WordNet does not say which irregular form is the past and which the participle; the text does.
        self.forms = {key: forms[0] for key, forms in options.items() if len(forms) == 1}
        self.forms = {key: form for key, form in self.forms.items() if key[1] != "VBD" or form[-1] != "n"}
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
        # The verbs that are hardest to recognise: those that are commoner as nouns, and irregular pasts.
        pools["nounlike"] = [(v, "v") for v, _ in pools["transitive"] if nouns.get(v, 0) > max(verbs[v], 2)]
        pools["verblike"] = [
            (noun, "n") for noun in nouns if nouns[noun] and noun in verbs and (noun, "NNS") in self.forms
        ]
        pools["irregular"] = [(v, "v") for v, _ in pools["transitive"] if self.forms[v, "VBD"][-2:] != "ed"]
        pools["adjective"] = [(word, "a") for word, count in headwords()["a"].items() if count > 2]
        self.pools = {}
        for pool, words in pools.items():
            weights = (headwords()[kind][word] ** 0.4 + 0.05 for word, kind in sorted(words))
            self.pools[pool] = [word for word, _ in sorted(words)], list(accumulate(weights))

    def draw(self, pool: str, tag: str, label: str = "") -> Word:
        words, weights = self.pools[pool]
        lemma = self.chance.choices(words, cum_weights=weights)[0]
        return Word(self.forms.get((lemma, tag), lemma), tag, label)

    def noun(self, label: str, pool: str, tag: str = "") -> Word:
        noun = self.draw(pool if self.odds(0.85) else "other", tag or self.pick("NN", "NN", "NNS"))
        if self.odds(0.2):
            noun.left = [self.draw("adjective", "JJ", "amod")]
        if self.odds(0.08):
            noun.left.append(self.draw("thing", "NN", "compound"))
        if noun.tag == "NNS" and self.odds(0.2):
            noun.left.insert(
                0, Word(self.pick("two", "three", "four", "six", "ten"), "CD", "nummod", entity="B-NUMBER")
            )
        elif self.odds(0.2):
            noun.left.insert(
                0, Word(self.pick("my", "his", "her", "our", "their", "its", "your"), "PRP$", "poss")
            )
        elif self.odds(0.95 if noun.tag == "NN" else 0.5):
            article = "an" if (noun.left or [noun])[0].text[0] in "aeiou" else "a"
            noun.left.insert(0, Word(article if noun.tag == "NN" and self.odds(0.3) else "the", "DT", "det"))
        noun.label = label
        return noun

    def phrase(self, preposition: str = "", label: str = "prep") -> Word:
        return Word(preposition or self.pick(*PREPOSITIONS), "IN", label, right=[self.noun("pobj", "thing")])

    def circumstance(self) -> Word:
        """A phrase with a place, a date, a time or a price."""
        kind = self.pick("LOC", "LOC", "DATE", "DATE", "TIME", "MONEY")
        entity = self.names.name(kind, True) if kind == "LOC" else amount(kind, self.chance)
        return Word(self.pick(*OPENERS[kind].split()), "IN", "prep", right=[Word.of(entity, "pobj")])

    def measure(self) -> Word:
        """An object that is a sum or a quantity, perhaps of something."""
        measure = Word.of(amount(self.pick("MONEY", "QUANTITY"), self.chance), "dobj")
        measure.right = [self.phrase("of")] * self.odds(0.3)
        return measure

    def name(self, label: str) -> Word:
        return Word.of(self.names.name("PERSON" if self.odds(0.75) else "ORG", self.odds(0.5)), label)

    def person(self, label: str, tag: str = "") -> Word:
        if self.odds(0.2) and tag != "NNS":
            return self.name(label)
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
            first.right += [comma()] * (
                not final
                or (joint == "but" or (joint == "nor" and first.tag[0] == "V"))
                or self.odds(0.1 * len(others))
            )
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
            others = range(1 + self.odds(0.4))
            self.conjoin(
                noun, [self.name("") if noun.tag == "NNP" else self.noun("", "thing") for _ in others]
            )
        elif draw < 0.38:
            noun.right = self.relative_clause(noun)
        elif draw < 0.41:
            noun.left.insert(
                0, Word(opener := self.pick("neither", "neither", "either", "both"), "CC", "preconj")
            )
            self.conjoin(
                noun, [self.noun("", "agent")], {"neither": "nor", "either": "or", "both": "and"}[opener]
            )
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
            verb.right = [
                self.person("dative"),
                self.measure() if self.odds(0.2) else self.noun("dobj", "thing", "NN"),
            ]
        elif draw < 0.33:  # A verb that often has a predicate can have a plain object too.
            verb = self.draw("naming", tag)
            verb.right = [self.noun("dobj", "agent")]
        elif draw < 0.39:
            verb = self.draw("transitive", tag)
            verb.right = [self.measure()]
        else:
            hard = "irregular" if tag == "VBD" else "nounlike"
            verb = self.draw(hard if self.odds(0.35) else "transitive", tag)
            verb.right = [
                self.argument(self.noun("dobj", "thing") if self.odds(0.8) else self.person("dobj"), depth)
            ]
        if not depth and self.odds(0.12):
            verb.right.append(self.circumstance())
        elif not depth and self.odds(0.22):
            verb.right.append(self.time() if self.odds(0.4) else self.phrase(self.pick(*PREPOSITIONS[2:])))
        elif not depth and self.odds(0.18):
            others = [self.predicate(tag, 1) for _ in range(1 + self.odds(0.35))]
            self.conjoin(verb, others, self.pick("and", "and", "and", "but", "or"))
        return verb

    def time(self) -> Word:
        word, tag = self.pick("last JJ", "last JJ", "every DT", "this DT", "next JJ").split()
        if self.odds(0.2):
            return Word("yesterday", "NN", "npadvmod", entity="B-DATE")
        period = self.pick(*TIMES)
        kind = "TIME" if period in ("night", "morning", "evening") else "DATE"
        modifier = Word(word, tag, "det" if tag == "DT" else "amod", entity=f"B-{kind}")
        return Word(period, "NN", "npadvmod", [modifier], entity=f"I-{kind}")

    def statement(self, depth: int = 0) -> Word:
        number = self.pick("NN", "NN", "NNS")
        subject = self.argument(self.person("nsubj", number), depth)
        plural = number == "NNS" or any(word.label == "conj" for word in subject.right)
        tag, negated = self.pick("VBD", "VBP" if plural else "VBZ"), self.odds(0.07)
        verb = self.predicate("VB" if negated else tag, depth)
        verb.left = [self.time()] * self.odds(0.08) + [subject]
        if negated:
            verb.left += [Word(DO[tag], tag, "aux"), Word(self.pick("n't", "not"), "RB", "neg")]
        elif self.odds(0.03):
            verb.left.append(Word("longer", "RBR", "advmod", [Word("no", "RB", "neg")]))
        elif self.odds(0.06):
            verb.left.append(Word(self.pick("never", "often", "rarely", "still", "also"), "RB", "advmod"))
        if not depth and self.odds(0.08):
            self.conjoin(verb, [self.statement(1)], self.pick("and", "but"))
        elif not depth and self.odds(0.02):
            self.conjoin(verb, [self.inverted(False)], "nor")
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

    def inverted(self, objectless: bool) -> Word:
        """A clause whose auxiliary stands before its subject."""
        number = self.pick("NN", "NNS")
        word, tag, form = self.pick(
            *AUXILIARIES[number], "did VBD VB", "did VBD VB", "will MD VB", "can MD VB"
        ).split()
        verb = self.draw("transitive", form) if objectless else self.predicate(form, 1)
        if (
            form == "VB" and not objectless and self.odds(0.3)
        ):  # Nothing but the auxiliary shows that it is a verb.
            verb = self.draw("nounlike", form)
            verb.right = [self.draw("thing", self.pick("NN", "NNS"), "dobj")]
        gerund = number == "NN" and form == "VB" and self.odds(0.12)
        subject = (
            Word(self.draw("intransitive", "VBG").text, "NN", "nsubj")
            if gerund
            else self.person("nsubj", number)
        )
        verb.left = [Word(word, tag, "aux"), subject]
        return verb

    def emphatic(self) -> Word:
        verb = self.inverted(False)
        verb.left.insert(0, Word(self.pick("never", "rarely", "seldom", "nowhere"), "RB", "advmod"))
        return verb

    def contracted(self) -> Word:
        """A perfect or progressive whose auxiliary is joined to a pronoun."""
        word, tag, form = self.pick(
            "'s VBZ VBN", "'s VBZ VBN", "'s VBZ VBG", "'d VBD VBN", "'d MD VB"
        ).split()
        verb, pronoun = self.predicate(form, 0), self.pick("he", "she", "it", "who")
        verb.left = [Word(pronoun, "WP" if pronoun == "who" else "PRP", "nsubj"), Word(word, tag, "aux")]
        return verb

    def question(self) -> Word:
        if self.odds(0.15):
            verb = self.predicate(self.pick("VBD", "VBZ"), 1)
            verb.left = [self.questioned("nsubj")]
            return verb
        verb = self.inverted(fronted := self.odds(0.45))
        if fronted:
            verb.left.insert(0, self.questioned("dobj"))
        elif self.odds(0.3):
            verb.left.insert(0, Word(self.pick("when", "where", "why", "how"), "WRB", "advmod"))
        return verb

    def headline(self) -> Word:
        def bare(label: str, pool: str, tag: str) -> Word:
            noun = self.draw(pool if self.odds(0.6) else "other", tag, label)
            if self.odds(0.35):
                noun.left = [
                    self.draw("adjective", "JJ", "amod")
                    if self.odds(0.6)
                    else self.draw("other", "NN", "compound")
                ]
            return noun

        subject = bare("nsubj", "agent", self.pick("NN", "NN", "NN", "NNS"))
        verb = self.draw(self.pick("nounlike", "transitive"), "VBZ" if subject.tag == "NN" else "VBP")
        verb.left, verb.right = [subject], [bare("dobj", "thing", self.pick("NN", "NNS"))]
        if self.odds(0.4):
            preposition = self.pick("after", "over", "to", "amid", *PREPOSITIONS[2:])
            verb.right.append(
                Word(preposition, "IN", "prep", right=[bare("pobj", "thing", self.pick("NN", "NNS"))])
            )
        return verb

    def questioned(self, label: str) -> Word:
        if self.odds(0.5):
            return Word(self.pick("who", "what"), "WP", label)
        noun = self.draw("thing" if label == "dobj" else "agent", "NN")
        return Word(noun.text, "NN", label, [Word(self.pick("which", "which", "what"), "WDT", "det")])

    def item(self) -> Word:
        """A list item or heading with no verb."""
        noun = self.draw("verblike" if self.odds(0.5) else "thing", self.pick("NN", "NNS"))
        noun.left = [
            self.draw("adjective", "JJ", "amod") if self.odds(0.7) else self.draw("other", "NN", "compound")
        ]
        return noun

    def sentence(self) -> Sentence:
        kinds = {  # the final stop, and how often
            self.statement: (".", 6), self.command: (".", 2), self.question: ("?", 3), self.item: ("", 1),
            self.headline: ("", 1.2), self.emphatic: (".", 0.15), self.contracted: (".", 0.3),
        }  # fmt: skip
        make = self.chance.choices(list(kinds), [weight for _, weight in kinds.values()])[0]
        root, stop = make(), kinds[make][0]
        root.label = "ROOT"
        root.right += [Word(stop, ".", "punct")] * (bool(stop) and self.odds(0.88))
        tokens = list(root.tokens())
        following = [*(token.tag for token in tokens[1:]), "."]
        sentence = [t for t, tag in zip(tokens, following, strict=True) if t.tag != "," or tag not in ",."]
        sentence[0].text = capitalized(sentence[0].text)
        if make in (self.headline, self.item) and self.odds(0.7):
            title_case(sentence, self.chance)
        return sentence
