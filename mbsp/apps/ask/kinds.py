"""The kinds of answer that a question can ask for, and how well each kind of phrase suits them."""

from mbsp.apps.ask.keys import keys_of

PERSON, ORGANISATION, PLACE_KIND, DATE, NUMBER = "person", "organisation", "place", "date", "number"
AMOUNT, MONEY, THING = "amount", "money", "thing"
YES_OR_NO = "yes or no"
NAME, PERIOD = "name", "period"  # of phrases only: any other name; a time such as "three years"

KIND_OF_ENTITY = {
    "PERSON": PERSON, "ORG": ORGANISATION, "LOC": PLACE_KIND, "DATE": PERIOD, "TIME": PERIOD,
    "MONEY": MONEY, "PERCENT": AMOUNT, "QUANTITY": AMOUNT, "NUMBER": NUMBER,
}  # fmt: skip
# The phrases that may give each kind of answer. A name may have been given the wrong type.
SUITABILITY = {
    PERSON: {PERSON: 1.0, ORGANISATION: 0.6, NAME: 0.6, PLACE_KIND: 0.3, THING: 0.2},
    ORGANISATION: {ORGANISATION: 1.0, NAME: 0.7, PERSON: 0.4, PLACE_KIND: 0.3, THING: 0.1},
    PLACE_KIND: {PLACE_KIND: 1.0, NAME: 0.4, ORGANISATION: 0.4, PERSON: 0.15, THING: 0.2},
    DATE: {DATE: 1.0, PERIOD: 0.2, THING: 0.1},
    NUMBER: {NUMBER: 1.0, AMOUNT: 0.5, PERIOD: 0.2},
    AMOUNT: {AMOUNT: 1.0, MONEY: 1.0, NUMBER: 1.0, PERIOD: 1.0},
    MONEY: {MONEY: 1.0, NUMBER: 0.3, AMOUNT: 0.3},
    THING: {THING: 1.0, NAME: 1.0, ORGANISATION: 1.0, PERSON: 0.7, PLACE_KIND: 0.7, MONEY: 0.4, AMOUNT: 0.4}
    | {NUMBER: 0.4, DATE: 0.1},
    YES_OR_NO: {},
}
_NOUNS = {
    PERSON: """person man woman president king queen emperor leader author actor actress singer artist player
        scientist inventor founder director designer architect member wife husband father mother son
        daughter""",
    ORGANISATION: "company firm organization organisation group band team party university agency network",
    PLACE_KIND: """place location country nation state city town village capital county province region
        continent island river lake sea ocean mountain street""",
    DATE: "year date day month century decade time",
    AMOUNT: """number amount age population percentage percent rate size height length depth distance speed
        weight temperature limit""",
    MONEY: "money cost price fare value revenue profit salary income budget debt",
}
_KIND_OF_KEY = {keys_of(noun)[0]: kind for kind, nouns in _NOUNS.items() for noun in nouns.split()}


def kind_of_noun(key: str) -> str:
    return _KIND_OF_KEY.get(key, THING)
