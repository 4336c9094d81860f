"""A window's features in plain words. Each is put together from its column, spelling, anchor and offset."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from mbsp.correct.naming import is_said, listed, name_of, plural, quoted, with_article
from mbsp.learn.labeling.evidence import NAMELESS, Match
from mbsp.learn.labeling.features import OUTSIDE_VALUE, RARE_VALUE, Feature

WORD_COLUMNS = ("word", "form", "lemma")
OWN_GUESSES = ("guess", "second", "certainty")
NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")

# Each of these follows a noun, singular or plural, with the value in the place of {}.
_PLAIN = {
    "first": "starting with “{}”",
    "morph": "with the features {}",
    "inflection": "with the features {}",
    "opener": "introduced by “{}”",
    "marker": "marked by “{}”",
    "head_opener": "with the other part introduced by “{}”",
    "head_marker": "with the other part marked by “{}”",
    "role": "playing the part “{}”",
    "head_role": "with the other part playing “{}”",
    "tie": "sharing their {} with the other part",
    "preposition": "after the preposition “{}”",
    "governor": "depending on “{}”",
    "predicate": "with the verb “{}”",
    "slot": "in the place of “{}”",
    "usual": "in a place that the verb usually gives to {}",
    "labels": "with a verb that takes {}",
    "senses": "listed with the senses {}",
    "compound": "forming a compound of the kind {}",
    "supersense": "of the kind “{}”",
    "head": "in a phrase headed by “{}”",
    "verb": "belonging to the verb “{}”",
    "first_opener": "first met in a line that starts with “{}”",
    "mentions": "occurring {} times in the text",
    "length": "in a line of {} words",
    "gap": "after white space of the kind “{}”",
}
_WHEN_BLANK = {
    "wordnet": "missing from the dictionary",
    "gazetteer": "in no list of names",
    "supersense": "with no sense as a noun",
    "opener": "with nothing to introduce them",
    "marker": "with no word to mark them",
    "tie": "with nothing in common with the other part",
    "relation": "with no relation to a verb",
    "elsewhere": "with no label elsewhere",
    "expected": "with no link to be expected from word order",
    "verb_before": "with no verb earlier in the sentence",
    "verb_after": "with no verb later in the sentence",
    "rival_guess": "with no other link likely",
    "mate_guess": "with no other link likely on that side",
    "opposite_guess": "with no link likely on the other side",
    "usage": "with no known use",
    "naming": "not known as a name",
}
_BY_VALUE = {
    "style": {
        "plain": "in a sentence with ordinary capitals",
        "title": "in a sentence with capitals like a title",
        "upper": "in a sentence all in capitals",
        "lower": "in a sentence without capitals",
    },
    "place": {
        "none": "outside any run of capitalised words",
        "only": "with no other capitalised word beside",
        "first": "at the start of a run of capitalised words",
        "inside": "inside a run of capitalised words",
        "last": "at the end of a run of capitalised words",
    },
    "bond": {
        "adverbial": "attached to the verb",
        "nominal": "attached to a noun",
        "free": "attached to nothing",
        "elsewhere": "attached elsewhere",
        "attached": "attached to the verb",
    },
    "certainty": {
        "doubtful": "with a doubtful guess",
        "leaning": "with an uncertain guess",
        "likely": "with a likely guess",
        "sure": "with a sure guess",
    },
    "rival": {"none": "with no other word competing for them", "here": "with their best rival close by"},
    "mate": {"none": "with no other phrase competing on that side"},
    "opposite": {"none": "with nothing linked on the other side", "other": "with a link on the other side"},
    "expected": {"another": "with word order pointing to another link"},
}
_SHAPES = {
    "x": "in lower case",
    "Xx": "with a capital",
    "X": "of one capital letter",
    "XX": "all in capitals",
}
_NAME_LISTS = {
    "given": "a first name",
    "family": "a family name",
    "person": "a person",
    "place": "a place",
    "group": "a group",
    "people": "a people",
    "time": "a time",
    "name": "a name",
}
_LAYER_OF = {"tag": "tag", "pos": "pos", "chunk": "chunk", "entity": "entity", "name": "entity"}
# Three views of what lies between two phrases: what is said if it is nothing, and after anything else.
_PATHS = {
    "path": ("nothing", ""),
    "core": ("at most adverbials", " (adverbials aside)"),
    "clauses": ("no verb or conjunction", " (among other things)"),
}
_COMPETITORS = {
    "rival_guess": "of another word",
    "mate_guess": "on the same side",
    "opposite_guess": "on the other side",
}
_ANCHORS = {"first": "the first word of the name", "last": "the last word of the name"}


@dataclass
class _Thing:
    """What is said of one word or phrase of the window."""

    noun: str  # for want of a word or a kind
    word: str = ""
    kind: str = ""
    voice: str = ""
    details: list[str] = field(default_factory=list)
    is_outside: bool = False


class Wording:
    """Says what some remembered instances have in common with one instance of the user's text."""

    def __init__(self, layer: str, is_pair: bool, words_at: Callable[[str, int], str]) -> None:
        """`words_at(anchor, offset)` gives the user's words there, or "" beyond the sentence."""
        self.layer, self.is_pair, self.words_at = layer, is_pair, words_at

    def population(self, matches: Iterable[Match], adjective: str) -> str:
        """Such as: remembered noun phrases right after active “give”."""
        things: dict[tuple[str, int], _Thing] = {("", 0): self._thing()}
        between: dict[str, tuple[Feature, str]] = {}
        is_similar = False
        for match in matches:
            feature = Feature.parse(match.name)
            if is_own_guess(feature):
                is_similar = True
            elif self.is_pair and feature.column in ("side", *_PATHS):
                between[feature.text] = feature, match.value
            else:
                thing = things.setdefault((feature.anchor, feature.offset), self._thing())
                self._add(thing, feature, match.value)
        focus = f"{'similar ' * is_similar}{adjective} {self._focus(things.pop(('', 0)))}"
        if self.is_pair and (between or ("head", 0) in things):
            focus += " " + self._beside_head(things.pop(("head", 0), self._thing()), between)
        others = [self._placed(thing, *place) for place, thing in things.items()]
        return f"{focus}{', ' if len(focus.split()) > 6 else ' '}{listed(others)}" if others else focus

    def place(self, feature: Feature) -> str:
        """Where a feature reads, such as "the word before"."""
        noun = "phrase" if self.is_pair else "word"
        base = {"": f"the {noun}", "head": "the word it may belong to", **_ANCHORS}.get(feature.anchor, "it")
        if not feature.offset:
            return base
        side, steps = "before" if feature.offset < 0 else "after", abs(feature.offset)
        start = f"the {noun} {side}" if steps == 1 else f"{_number(steps)} {noun}s {side}"
        return f"{start} {base}" if feature.anchor else start

    def _thing(self) -> _Thing:
        return _Thing("phrase" if self.is_pair else "word")

    def _add(self, thing: _Thing, feature: Feature, value: str) -> None:
        is_whole = not feature.labels and set(feature.spelling) <= {"lower"}
        is_known = value != RARE_VALUE and value not in NAMELESS
        if value == OUTSIDE_VALUE:
            thing.is_outside = True
        elif feature.column in WORD_COLUMNS and is_whole:
            if is_known:
                here = self.words_at(feature.anchor, feature.offset).split()
                thing.word = next((word for word in here if word.lower() == value), value)
            else:
                thing.noun = f"rare {thing.noun}" if not self.is_pair else "phrase with a rare main word"
        elif feature.column in ("tag", "pos") and is_whole and is_known and not self.is_pair:
            thing.kind = name_of(value, "tag")
        elif feature.column == "symbol" and is_known:
            thing.kind = name_of(value, "symbol")
        elif feature.column == "voice" and is_known:
            thing.voice = "linking" if value == "copular" else value
        else:
            detail = self.detail(feature, value)
            start = detail.partition("“")[0]
            if start in ("starting with ", "ending in "):  # A longer start or ending implies the shorter one.
                thing.details = [other for other in thing.details if not other.startswith(f"{start}“")]
            thing.details.append(detail)

    def detail(self, feature: Feature, value: str) -> str:
        """What a value says of its word or phrase, in words that can follow any noun."""
        column = feature.column
        step = next((step for step in reversed(feature.spelling) if step != "lower"), "")
        if feature.labels:
            return self._history(value)
        if value == RARE_VALUE or value in NAMELESS:
            part = {"pre": "start", "suf": "ending", "sha": "spelling"}.get(step[:3], _spaced(column))
            return f"with an unusual {'first word' if part == 'first' else part}"
        if step == "shape":
            return _shape(value)
        if step and column in (*WORD_COLUMNS, "first"):
            return f"{'starting with' if step.startswith('prefix') else 'ending in'} {quoted(value)}"
        if step and not step.startswith(("prefix", "suffix")):  # one of a word's features, such as Case
            return f"with {step} {value.rpartition('=')[2]}" if value else f"without {step}"
        if found := _BY_VALUE.get(column, {}).get(value):
            return found
        if not value:
            blank = f"seeming to be {is_said('', self.layer)}" if column in ("guess", "second") else ""
            return blank or _WHEN_BLANK.get(column) or f"with no {_spaced(column)}"
        return self._of_labels(column, value) or _PLAIN.get(column, f"with {{}} as {_spaced(column)}").format(
            value.strip("<>").replace("|", " or ")
        )

    def _of_labels(self, column: str, value: str) -> str:
        """The columns whose values need plain words themselves; "" for any other."""
        choices = value.replace("!", "").replace("?", "").split(" ")[-1].split("|")
        guess = is_said(value, self.layer)
        match column:
            case "guess" | "label":
                return f"seeming to be {guess}"
            case "second":
                return f"possibly {guess}"
            case "verb_before" | "verb_after":
                where = "earlier" if column == "verb_before" else "later"
                return f"with what seems {is_said(value, 'tag')} {where} in the sentence"
            case "rival_guess" | "mate_guess" | "opposite_guess":
                return f"with a likely {name_of(value, self.layer)} {_COMPETITORS[column]}"
            case "rival" | "mate" if " " in value:
                strength, distance = value.split()
                other = "word" if column == "rival" else "phrase on that side"
                return f"with {strength} competition from a {distance} {other}"
            case "rival":
                return f"with a {value} rival elsewhere in the text"
            case "opposite":
                return f"with {is_said(value, 'tag')} linked on the other side"
            case "unclaimed":
                nouns, verbs, _ = (_number(int(count)) for count in re.findall(r"\d", value))
                return f"with {nouns} unlinked noun(s) and {verbs} verb(s) lacking a subject between"
            case "distance":
                return f"{_number(abs(int(value)))} phrase{'s' * (abs(int(value)) > 1)} away"
            case "first_tag":
                return f"starting with {is_said(value, 'tag')}"
            case "tag" | "pos" if self.is_pair:
                return f"headed by {is_said(value, 'tag')}"
            case "tag" | "pos" | "chunk" | "entity" | "name":
                return f"found to be {is_said(value, _LAYER_OF[column])}"
            case "relation" | "elsewhere" | "expected":
                start = {"relation": "serving as", "elsewhere": "serving elsewhere as"}.get(column)
                return (
                    f"{start or 'placed like'} {is_said(value, 'link' if self.layer != 'field' else 'field')}"
                )
            case "wordnet":
                return f"listed in the dictionary as {_any_of([tag.upper() for tag in choices], 'tag')}"
            case "usage":
                return f"used much like {_any_of(choices, 'tag')}"
            case "naming":
                return f"used much like {_any_of([f'S-{kind}' for kind in choices], 'entity')}"
            case "gazetteer":
                return f"listed as {listed([_NAME_LISTS.get(kind, kind) for kind in choices], 'or')}"
            case "valency":
                parts = [is_said({"S": "SBJ", "O": "OBJ", "I": "IOBJ"}[p], "link") for p in value.strip("-")]
                return f"with a verb that has {listed(parts) or 'no subject or object'}"
        return ""

    def _history(self, value: str) -> str:
        """From the labels that a word had in training, the commonest first."""
        if value == RARE_VALUE:
            return "never seen before"
        seen = "seen once or twice" if value.endswith("?") else "usually seen"
        labels = value.removesuffix("?").split("|")
        if labels == ["O"]:
            return f"{seen} outside any {'phrase' if self.layer == 'chunk' else 'name'}"
        return f"{seen} as {_any_of(labels, self.layer).replace('inside ', 'the middle of ')}"

    def _focus(self, thing: _Thing) -> str:
        noun, like = plural(thing.kind or thing.noun), ""
        if thing.word and self.is_pair:
            noun = f"{noun} headed by {quoted(thing.word)}"
        elif thing.word:
            noun = f"cases of {quoted(thing.word)}{thing.kind and f' as {with_article(thing.kind)}'}"
        elif thing != self._thing():
            like = f"(like {quoted(self.words_at('', 0))})"
        return " ".join(filter(None, [thing.voice, noun, listed(thing.details), like]))

    def _one(self, thing: _Thing, anchor: str, offset: int) -> str:
        here = self.words_at(anchor, offset)
        noun = quoted(thing.word) if thing.word else thing.kind or thing.noun
        noun = f"{thing.voice} {noun}".lstrip()
        noun = noun if thing.word else with_article(noun)
        example = f"({quoted(here)})" if here and not thing.word else ""
        return " ".join(filter(None, [noun, listed(thing.details), example]))

    def _placed(self, thing: _Thing, anchor: str, offset: int) -> str:
        is_before, steps = offset < 0, abs(offset)
        base = _ANCHORS.get(anchor) or quoted(self.words_at(anchor, 0))
        if thing.is_outside:
            edge = f"{'at' if steps == 1 else 'near'} the {'start' if is_before else 'end'} of a sentence"
            return f"with {base} {edge}" if anchor else edge
        one = self._one(thing, anchor, offset)
        if not offset:
            return f"with {one} as {base}"
        if not anchor and steps == 1:
            if self.is_pair:
                return f"{'preceded' if is_before else 'followed'} by {one}"
            return f"{'after' if is_before else 'before'} {one}"
        distance = "just" if steps == 1 else f"{_number(steps)} {'phrases' if self.is_pair else 'words'}"
        if not anchor:
            return f"with {one} {distance} {'earlier' if is_before else 'later'}"
        base = "the name" if anchor in _ANCHORS else base
        return f"with {one} {distance} {'before' if is_before else 'after'} {base}"

    def _beside_head(self, head: _Thing, between: dict[str, tuple[Feature, str]]) -> str:
        side = {"left": "before", "right": "after"}.get(between.pop("side", (None, ""))[1], "near")
        if "path" in between and not between["path"][1]:
            side = "next to" if side == "near" else f"right {side}"
            between = {}
        if not (head.word or head.kind) and self.layer not in ("attachment", "link"):
            head.noun = "verb"
        gaps = [_gap(feature, value) for feature, value in between.values()]
        return " ".join([side, self._one(head, "head", 0), *([listed(gaps)] if gaps else [])])


def is_own_guess(feature: Feature) -> bool:
    """Whether it only repeats what an earlier pass made of the very same instance."""
    return feature.column in OWN_GUESSES and not feature.offset


def _gap(feature: Feature, symbols: str) -> str:
    if symbols == RARE_VALUE or symbols in NAMELESS:
        return "with an unusual run of phrases between"
    nothing, remark = _PATHS[feature.column]
    if not symbols:
        return f"with {nothing} between"
    runs = [(name_of(symbol, "symbol"), len(list(run))) for symbol, run in groupby(symbols)]
    things = listed([with_article(name) if n == 1 else f"{_number(n)} {plural(name)}" for name, n in runs])
    part = {"pre": " first", "suf": " last"}.get("".join(feature.spelling)[:3], "")
    return f"with {things}{part} between{remark}"


def _shape(shape: str) -> str:
    if shape in _SHAPES:
        return _SHAPES[shape]
    if set(shape) == {"0"}:
        return f"of {_number(len(shape))}{' or more' * (len(shape) == 4)} digit{'s' * (len(shape) > 1)}"
    return f"written like {quoted(shape.translate(str.maketrans('Xx0', 'Aa1')))}"


def _any_of(labels: Sequence[str], layer: str) -> str:
    names = ("something else" if label.endswith("other") else is_said(label, layer) for label in labels)
    return listed(list(dict.fromkeys(names)), "or")


def _number(count: int) -> str:
    return NUMBERS[count] if count < len(NUMBERS) else str(count)


def _spaced(column: str) -> str:
    return column.replace("_", " ")
