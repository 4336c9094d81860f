"""What the English model's labels mean."""

from typing import NamedTuple

from mbsp.errors import SettingsError


class TagInfo(NamedTuple):
    description: str
    examples: str


_TABLES = {
    "tag": """
        CC | coordinating conjunction | and, but, or
        CD | number | five, 3.14, 1999
        DT | determiner | the, a, these
        EX | existential there | there (is hope)
        FW | foreign word | etc., laissez-faire
        IN | preposition or subordinating conjunction | of, in, because
        JJ | adjective | green, early
        JJR | adjective, comparative | greener, better
        JJS | adjective, superlative | greenest, best
        LS | list item marker | 1), b.
        MD | modal verb | can, would
        NN | noun, singular or mass | book, water
        NNS | noun, plural | books, children
        NNP | proper noun, singular | Mary, Antwerp
        NNPS | proper noun, plural | Alps, Belgians
        PDT | predeterminer | all (the books), half (a day)
        POS | possessive ending | 's, '
        PRP | personal pronoun | I, her, themselves
        PRP$ | possessive pronoun | my, their
        RB | adverb | quickly, not, here
        RBR | adverb, comparative | sooner, more
        RBS | adverb, superlative | soonest, most
        RP | particle | (give) up, (turn) off
        SYM | symbol | +, =
        TO | to | to (go)
        UH | interjection | oh, please
        VB | verb, base form | (to) give
        VBD | verb, past tense | gave
        VBG | verb, gerund or present participle | giving
        VBN | verb, past participle | given
        VBP | verb, present, not third person singular | (we) give
        VBZ | verb, present, third person singular | gives
        WDT | wh-determiner | which, that
        WP | wh-pronoun | who, what
        WP$ | possessive wh-pronoun | whose
        WRB | wh-adverb | where, why
        . | end of a sentence | . ? !
        , | comma | ,
        : | colon, semicolon or dash | : ; --
        `` | opening quotation mark | “
        '' | closing quotation mark | ”
        -LRB- | opening bracket | ( [
        -RRB- | closing bracket | ) ]
        ( | opening bracket | ( [
        ) | closing bracket | ) ]
        $ | currency sign | $, €
        # | pound or number sign | #
        ADD | web or e-mail address | example.org
        AFX | affix | mid, anti
        GW | part of a word that is split by mistake | some (thing)
        HYPH | hyphen | -
        NFP | other punctuation | ***, :-)
        XX | unknown | xqzt
    """,
    "chunk": """
        NP | noun phrase | the old book
        VP | verb phrase | will have given
        PP | preposition | in, because of
        PNP | preposition with its noun phrase | with a fork
        ADJP | adjective phrase | very happy
        ADVP | adverb phrase | quite slowly
        SBAR | subordinating conjunction | because, even though
        PRT | particle | (give) up
        CONJP | conjunction of several words | as well as
        INTJ | interjection | oh dear
        LST | list item marker | 1)
        UCP | coordination of unlike phrases | federal and state
    """,
    "relation": """
        SBJ | subject | Mary (sleeps)
        OBJ | direct object | (read) a book
        IOBJ | indirect object | (give) Mary (a book)
        PRD | predicate | (is) a doctor
        LGS | agent of a passive | (was seen) by Mary
        TMP | time | (left) on Monday
        LOC | location | (lives) in Ghent
        DIR | direction | (ran) to the door
        MNR | manner | (spoke) softly
        PRP | purpose or reason | (left) because of the rain
        EXT | extent | (rose) five points
        CLR | closely related to the verb | (rely) on luck
    """,
    "entity": """
        PERSON | person | Mary Shelley
        ORG | organisation | the Red Cross
        LOC | place | Ghent
        DATE | date or period | 3 May, last year
        TIME | time of day | 9 a.m.
        MONEY | amount of money | $ 40
        PERCENT | percentage | 12 %
        QUANTITY | measurement | 5 km
        NUMBER | other number | three
        MISC | other name | Dutch, the Olympics
    """,
}
LABELS = {
    kind: {
        label: TagInfo(description, examples)
        for label, description, examples in (line.strip().split(" | ") for line in table.strip().splitlines())
    }
    for kind, table in _TABLES.items()
}


def taginfo(label: str, kind: str | None = None) -> TagInfo:
    """Describe a label, such as NN, B-NP or SBJ.

    `kind` is tag, chunk, relation or entity; by default the first of those that has the label.
    """
    if kind is not None and kind not in LABELS:
        raise SettingsError(f"unknown kind of label {kind!r}. Choose from {', '.join(LABELS)}.")
    bare = label.upper().removeprefix("B-").removeprefix("I-")
    for name in LABELS if kind is None else [kind]:
        if bare in LABELS[name]:
            return LABELS[name][bare]
    raise SettingsError(f"there is no description of {label!r}. mbsp.tags.LABELS has all that there are.")
