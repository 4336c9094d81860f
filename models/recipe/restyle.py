"""Real sentences, changed so that they show what edited prose lacks. Their labels follow by construction."""

from collections.abc import Mapping
from dataclasses import dataclass

from .amounts import WRITERS, amount
from .chance import Chance
from .names import Names
from .sentences import Sentence, Token, capitalized, children, entities, mark, substitute, subtree

BULLETS = ("- :", "- :", "* NFP", "• NFP", "## NFP", "# NFP", "> NFP", "1. LS", "2. LS", "3) LS", "a) LS")
MARKS = ("** **", "** **", "* *", "_ _", "_ _", "__ __", "` `", "<b> </b>", "<i> </i>", "<em> </em>")
SWAPPED = {
    "PERSON": 0.14,
    "ORG": 0.3,
    "LOC": 0.08,
    "DATE": 0.25,
    "TIME": 0.25,
    "MONEY": 0.35,
    "QUANTITY": 0.4,
}
SUBJECTS = ("nsubj", "nsubjpass")
HEADLINE_PARTS = (*SUBJECTS, "dobj", "dative", "prt", "prep", "agent", "xcomp")
ASIDES = ("appos", "relcl", "acl", "advcl", "punct", "npadvmod")
MINOR_TAGS = ("IN", "TO", "CC", "DT", "RP")
DO = {"VBD": "did", "VBZ": "does", "VBP": "do"}
LONGEST_HEADLINE = 11
LONGEST_QUESTION = 14


def title_case(sentence: Sentence, chance: Chance) -> None:
    every_word = chance.odds(0.5)
    for token in sentence:
        if token.tag != "POS" and (every_word or token.tag not in MINOR_TAGS or len(token.text) > 4):
            token.text = capitalized(token.text)


def is_plural(sentence: Sentence, subject: Token) -> bool:
    return subject.tag in ("NNS", "NNPS") or bool(children(sentence, subject, "conj"))


@dataclass
class Restyler:
    forms: Mapping[tuple[str, str], str]  # (lemma, tag) -> word
    names: Names
    chance: Chance

    def swap_entities(self, sentence: Sentence) -> None:
        """Put listed names and generated amounts in the place of some of the text's own."""
        for kind, start, end in reversed(list(entities(sentence))):
            if not self.chance.odds(SWAPPED.get(kind, 0)):
                continue
            tags, before = (
                [t.tag for t in sentence[start:end]],
                sentence[start - 1].text.lower() * bool(start),
            )
            if kind == "DATE":
                if "CD" in tags and ("NNP" in tags or before in ("since", "until", "by", "before")):
                    substitute(sentence, start, end, amount(kind, self.chance))
            elif kind in WRITERS:
                if tags[0] in ("CD", "$") and (kind != "TIME" or "NNS" not in tags):
                    substitute(sentence, start, end, amount(kind, self.chance))
            elif before != "the":
                whole = end - start > 1 or (kind == "ORG" and self.chance.odds(0.2))
                substitute(sentence, start, end, self.names.name(kind, whole))

    def headline(self, sentence: Sentence) -> Sentence | None:
        """The main clause in the present tense, without articles, auxiliaries and asides."""
        verb = children(sentence, None)[0]
        subjects, auxiliaries = children(sentence, verb, *SUBJECTS), children(sentence, verb, "aux", "neg")
        if len(subjects) != 1 or subjects[0].tag[0] != "N" or verb.word_class != "VERB" or verb.tag == "VBG":
            return None
        if any(token.lemma != "have" for token in auxiliaries) or children(sentence, verb, "ccomp"):
            return None
        parts = [part for part in children(sentence, verb, *HEADLINE_PARTS) if part.entity[2:] != "DATE"]
        parts = [part for part in parts if sentence.index(part) >= sentence.index(subjects[0])][:3]
        kept = {verb, *(token for part in parts for token in subtree(sentence, part))}
        for token in kept - {verb}:
            if token.entity == "O" and (token.label in ASIDES or token.text.lower() in ("the", "a", "an")):
                kept.difference_update(subtree(sentence, token))
        if not 3 <= len(kept) <= LONGEST_HEADLINE:
            return None
        if subjects[0].label == "nsubj":
            verb.tag = "VBP" if is_plural(sentence, subjects[0]) else "VBZ"
            verb.text = self.forms.get((verb.lemma, verb.tag), verb.lemma + "s" * (verb.tag == "VBZ"))
        headline = [token for token in sentence if token in kept]
        headline[0].text = capitalized(headline[0].text)
        if self.chance.odds(0.7):
            title_case(headline, self.chance)
        return headline

    def question(self, sentence: Sentence) -> Sentence | None:
        """A short statement turned round, to ask whether it is so or what its object is."""
        verb = children(sentence, None)[0]
        subjects, objects = children(sentence, verb, *SUBJECTS), children(sentence, verb, "dobj")
        if len(sentence) > LONGEST_QUESTION or sentence[-1].text != "." or len(subjects) != 1:
            return None
        if sentence[0] not in subtree(sentence, subjects[0]) or children(sentence, verb, "conj", "ccomp"):
            return None
        if auxiliaries := children(sentence, verb, "aux", "auxpass"):
            opener = auxiliaries[0]
        elif verb.lemma == "be":
            opener = verb
        elif verb.tag in DO:
            opener = Token(DO[verb.tag], verb.tag, "aux", verb, lemma="do", word_class="AUX")
            verb.text, verb.tag = verb.lemma, "VB"
        else:
            return None
        if not opener.text.isalpha():
            return None
        if sentence[0].entity == "O" and sentence[0].text != "I":
            sentence[0].text = sentence[0].text.lower()
        question, gone = [opener], [opener]
        if objects and self.chance.odds(0.4):
            gone += subtree(sentence, objects[0])
            question.insert(
                0, Token("who" if objects[0].entity[2:] == "PERSON" else "what", "WP", "dobj", verb)
            )
        elif self.chance.odds(0.3):
            question.insert(0, Token(self.chance.pick("why", "when", "how", "where"), "WRB", "advmod", verb))
        question += [token for token in sentence if token not in gone]
        question[0].text, sentence[-1].text = capitalized(question[0].text), "?"
        return question

    def emphasize(self, sentence: Sentence) -> None:
        """Put Markdown or HTML marks round a word or a name."""
        words = [(n, n + 1) for n, t in enumerate(sentence) if t.entity == "O" and t.tag[0] in "NVJ"]
        spans = words + [(start, end) for _, start, end in entities(sentence)]
        for start, end in sorted(self.chance.sample(spans, min(len(spans), 2)), reverse=True):
            opening, closing = (
                Token(m, "NFP", "punct", sentence[end - 1]) for m in self.chance.choice(MARKS).split()
            )
            sentence[start:end] = [opening, *sentence[start:end], closing]

    def open_hyphens(self, sentence: Sentence) -> None:
        """Split hyphenated names, as other tokenizers do."""
        for kind, start, end in reversed(list(entities(sentence))):
            name = []
            for token in sentence[start:end]:
                *parts, last = token.text.split("-")
                if token.tag == "NNP" and last and all(parts):
                    for part in parts:
                        name += [Token(part, "NNP", "compound", token), Token("-", "HYPH", "punct", token)]
                    token.text = last
                name.append(token)
            mark(name, kind)
            sentence[start:end] = name

    def retype(self, sentence: Sentence) -> None:
        """Sometimes in another letter case, as a list item, or with markup or an emoji."""
        draw, size, root = self.chance.random(), len(sentence), children(sentence, None)[0]
        if draw < 0.025:
            for token in sentence:
                token.text = token.text.lower()
        elif draw < 0.03 and size < 25:
            for token in sentence:
                token.text = token.text.upper()
        elif 0.03 <= draw < 0.06 and size < 10:
            title_case(sentence, self.chance)
        elif 0.06 <= draw < 0.09 and size < 15:
            if sentence[-1].text == "." and size > 2 and draw < 0.08:
                sentence.pop()
            text, tag = self.chance.choice(BULLETS).split()
            sentence.insert(0, Token(text, tag, "punct", root, word_class="PUNCT"))
        elif 0.09 <= draw < 0.11:
            if (token := self.chance.choice(sentence)).tag in ("NN", "NNS", "JJ"):
                token.text = capitalized(token.text)
        elif 0.11 <= draw < 0.125 and size < 20:
            gaps = [
                place for place in range(1, size) if sentence[place].label in ("prep", "punct", "ROOT", "cc")
            ]
            place = self.chance.choice([*(gap for gap in gaps if sentence[gap].entity == "O"), size])
            sentence.insert(place, Token(chr(self.chance.randrange(0x1F300, 0x1F650)), "NFP", "punct", root))
        elif 0.125 <= draw < 0.15 and size < 20:
            self.emphasize(sentence)
        elif 0.15 <= draw < 0.4:
            self.open_hyphens(sentence)

    def __call__(self, sentence: Sentence) -> Sentence:
        self.swap_entities(sentence)
        draw = self.chance.random()
        if draw < 0.07 and (headline := self.headline(sentence)):
            return headline
        if 0.07 <= draw < 0.17:
            sentence = self.question(sentence) or sentence
        self.retype(sentence)
        return sentence
