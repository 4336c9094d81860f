"""Labels in plain words: NN is "a singular noun", and B-NP "the start of a noun phrase"."""

import re
from collections.abc import Sequence

# What each layer's labels are called. A label that is not listed goes by its own name.
_TABLES = {
    "tag": """
        CC conjunction; CD number; DT determiner; EX existential “there”; FW foreign word; IN preposition;
        JJ adjective; JJR comparative adjective; JJS superlative adjective; LS list marker; MD modal verb;
        NN singular noun; NNS plural noun; NNP proper noun; NNPS plural proper noun; PDT predeterminer;
        POS possessive ending; PRP personal pronoun; PRP$ possessive pronoun; RB adverb;
        RBR comparative adverb; RBS superlative adverb; RP particle; SYM symbol; TO “to”; UH interjection;
        VB base-form verb; VBD past-tense verb; VBG verb in -ing; VBN past participle;
        VBP present-tense verb; VBZ verb in -s; WDT wh-determiner; WP wh-pronoun; WP$ possessive wh-pronoun;
        WRB wh-adverb; . closing mark; , comma; : strong punctuation mark; `` opening quote; '' closing quote;
        -LRB- opening bracket; -RRB- closing bracket; ( opening bracket; ) closing bracket; $ currency sign;
        # number sign; ADD web address; AFX affix; GW word part; HYPH hyphen; NFP decorative mark;
        XX unknown word; ADJ adjective; ADP adposition; ADV adverb; AUX auxiliary verb; CCONJ conjunction;
        DET determiner; INTJ interjection; NOUN noun; NUM number; PART particle; PRON pronoun;
        PROPN proper noun; PUNCT punctuation mark; SCONJ subordinating conjunction; VERB verb; X unknown word
    """,
    "chunk": """
        NP noun phrase; VP verb phrase; PP preposition; ADJP adjective phrase; ADVP adverb phrase;
        SBAR subordinating conjunction; PRT particle; CONJP conjunction; INTJ interjection; LST list marker;
        UCP mixed phrase
    """,
    "entity": """
        PERSON person's name; ORG organisation's name; LOC place name; DATE date; TIME time of day;
        MONEY amount of money; PERCENT percentage; QUANTITY measurement; NUMBER number;
        MISC name of another kind
    """,
    "link": """
        SBJ subject; OBJ object; IOBJ indirect object; PRD predicate; ADV adverbial; LGS agent;
        TMP adverbial of time; LOC adverbial of place; DIR adverbial of direction; MNR adverbial of manner;
        PRP adverbial of purpose; PNC adverbial of purpose; CAU adverbial of cause; EXT adverbial of extent;
        DIS connective; CLR complement; PP attachment; REL relative; COMP complement clause;
        OPEN clause without a subject; SUBJ subject clause; NOUN modifying clause; CONJ conjunct;
        APPOS apposition; PRT particle; ARG0 doer; ARG1 undergoer; ARG2 third participant;
        ARG3 fourth participant; ARG4 fifth participant
    """,
    # The letters by which a window knows the phrases and the marks between them.
    "symbol": """
        N noun phrase; W wh-phrase; P prepositional phrase; p lone preposition; S subordinating conjunction;
        A adverb phrase; w wh-adverb; J adjective phrase; r particle; & conjunction; , comma;
        : strong punctuation mark; ( opening bracket; ) closing bracket; x auxiliary verb; " quotation mark;
        V finite verb; T infinitive; G verb in -ing; D participle; B bare verb; o stray word
    """,
}
NAMES = {
    kind: dict(entry.strip().split(" ", 1) for entry in table.split(";")) for kind, table in _TABLES.items()
}
NAMES["pos"], NAMES["inflection"] = NAMES["tag"], {"_": "word without features"}
for _layer in ("relation", "attachment", "function", "role"):
    NAMES[_layer] = NAMES["link"]

_UNLISTED = {"entity": "name of type {}", "field": "field of type {}", "chunk": "phrase of type {}"}
_UNLISTED |= {"sense": "noun of the kind {}", "inflection": "word with the features {}"}
_OUTSIDE = {"chunk": "outside any phrase", "entity": "no part of a name", "field": "no part of a field"}
_PARTS = {"B-": ("the start of", "began"), "I-": ("inside", "were inside"), "E-": ("the end of", "ended")}
_HEAD_END = re.compile(r"(?= (?:of|in|with|without|tagged) )|$")


def quoted(text: str) -> str:
    """The user's words, on one line."""
    return f"“{' '.join(text.split())}”"


def listed(items: Sequence[str], joint: str = "and") -> str:
    """A, B and C."""
    return f"{', '.join(items[:-1])} {joint} {items[-1]}" if len(items) > 1 else "".join(items)


def with_article(noun: str) -> str:
    """With "a" or "an"."""
    return noun if noun.startswith("“") else f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def plural(noun: str) -> str:
    """Of one of the names above."""
    if noun.endswith("”"):
        return f"cases of {noun}"
    head, rest = _HEAD_END.split(noun, maxsplit=1)
    return head + ("es" if head.endswith(("s", "x")) else "s") + rest


def name_of(label: str, layer: str) -> str:
    """A label's name as a singular noun, without an article."""
    if NAMES.get(layer) is NAMES["link"]:
        return NAMES["link"].get(label) or f"link of type {label}"
    return NAMES.get(layer, {}).get(label) or _UNLISTED.get(layer, "word tagged {}").format(label)


def is_said(label: str, layer: str) -> str:
    """What follows "this word is"."""
    if layer in _OUTSIDE:
        part, name = _PARTS.get(label[:2]), with_article(name_of(label[2:], layer))
        if not label[2:]:
            return _OUTSIDE[layer]
        return f"{part[0]} {name}" if part else f"{name} by itself" if layer == "chunk" else name
    return with_article(name_of(label, layer)) if label else _unlabelled(layer)


def link_said(label: str, layer: str, head: str) -> str:
    """What follows "this phrase is", for its link to a quoted head."""
    if not label:
        return f"{_unlabelled(layer)} {'for' if layer == 'function' else 'to'} {head}"
    if layer == "attachment":
        return f"attached to {head}" if label == "PP" else f"a relative pronoun that stands for {head}"
    name = name_of(label, layer)
    return f"{with_article(name)} for {head}" if " of " in name else f"the {name} of {head}"


def were_said(label: str, layer: str) -> str:
    """What follows "of these words, most"."""
    if layer in _OUTSIDE:
        if part := _PARTS.get(label[:2]):
            return f"{part[1]} {with_article(name_of(label[2:], layer))}"
        name = with_article(name_of(label[2:], layer))
        return f"were {name} by themselves" if label[2:] else f"were {_OUTSIDE[layer]}"
    if layer == "pos":  # Its names are much like those of the tags that it reads.
        return f"got the universal tag {label}"
    if label == "PP" and layer == "attachment":
        return "were attached to it"
    return f"were {plural(name_of(label, layer)) if label else _unlabelled(layer)}"


def _unlabelled(layer: str) -> str:
    if layer == "function":
        return "without a named function"
    return "not linked" if NAMES.get(layer) is NAMES["link"] else "without a label"
