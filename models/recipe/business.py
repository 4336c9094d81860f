"""Sentences in the manner of company reports and trade news, a genre that the open texts lack.

They are made from patterns and teach only the entity tagger.
"""

from mbsp.data.corpus import Example

from .amounts import WRITERS, amount
from .names import TRADES, Names
from .sentences import Sentence, Token, capitalized

# A word in capitals is a slot: a key of this table, an entity, or FIRM or BOSS for a name of one word.
PATTERNS = {
    "SENTENCE": (
        "OPENING , CLAUSE .|OPENING , CLAUSE .|CLAUSE .|CLAUSE .|CLAUSE .|CLAUSE , and CLAUSE .|"
        "CLAUSE PURPOSE ."
    ),
    "OPENING": (
        "on DATE|as of DATE|effective DATE|in addition|under the TERM|in connection with the TERM|however|"
        "following the DEAL of PARTY|through PARTY|according to PARTY|prior to joining PARTY|"
        "as part of the DEAL"
    ),
    "CLAUSE": (
        "ACTOR DEALS PARTY|ACTOR DEALS PARTY for MONEY|ACTOR REPORTS|ACTOR REPORTS|"
        "ACTOR OFFERS GOODS in LOC|ACTOR OFFERS GOODS to PARTIES|PARTY is DESCRIPTION|FIRM 's ASSET CHANGED|"
        "the ASSET of PARTY CHANGED|our competitors include PARTIES|PARTIES DEALS PARTY|"
        "the TERM between PARTY and PARTY CHANGED|OFFICER JOINED PARTY as POST|OFFICER HOLDS POST of PARTY|"
        "PARTY appointed PERSON as POST|FIRM POST PERSON said that CLAUSE|"
        "PERSON , POST at PARTY , said CLAUSE|the TERM CHANGED|the FIRM DEAL CHANGED|ASSET at FIRM CHANGED|"
        "PARTY was founded by PERSON in LOC"
    ),
    "ACTOR": "PARTY|PARTY|PARTY|FIRM|FIRM|FIRM|we|the Company|its subsidiary , ORG ,|LOC - based PARTY",
    "PARTY": (
        "ORG|ORG|ORG|FIRM|FIRM|FIRM|FIRM|ORG ( FIRM )|ORG ( “ FIRM ” )|ORG , DESCRIPTION ,|"
        "ORG ( the “ TERM ” )"
    ),
    "PARTIES": (
        "PARTY and PARTY|PARTY , PARTY and PARTY|FIRM , FIRM , FIRM , and FIRM|ORG , ORG and ORG|FIRM or FIRM"
    ),
    "DESCRIPTION": (
        "a subsidiary of PARTY|a wholly owned subsidiary of PARTY|an affiliate of PARTY|a division of PARTY|"
        "a LOC corporation|a provider of GOODS|a maker of GOODS based in LOC|a joint venture with PARTY|"
        "headquartered in LOC , LOC|the parent of PARTY|a trademark of PARTY|owned by PARTY"
    ),
    "DEALS": (
        "acquired|purchased|sold|merged with|invested in|sued|partnered with|competes with|owns|paid|"
        "supplies|entered into an agreement with|completed the DEAL of|agreed to buy|bought a stake in|"
        "licensed GOODS from|filed a complaint against|sold its ASSET to|received MONEY from|"
        "signed a contract with|holds shares of"
    ),
    "REPORTS": (
        "reported ASSET of MONEY|recorded a loss of MONEY|raised MONEY|expects its ASSET to grow|"
        "issued new shares|announced a DEAL|filed for bankruptcy|was incorporated in LOC|"
        "has offices in LOC and LOC|cut its forecast|operates a plant in LOC|is subject to regulation|"
        "will pay a dividend|believes that CLAUSE"
    ),
    "OFFERS": "sells|provides|makes|markets|offers|distributes|develops|manufactures|designs|leases",
    "GOODS": (
        "software|equipment|services|products|loans|drugs|insurance|components|natural gas|vehicles|"
        "TRADE services"
    ),
    "DEAL": "acquisition|merger|sale|purchase|spin-off|takeover|transaction|restructuring",
    "ASSET": (
        "revenue|net income|common stock|assets|business|operations|sales|earnings|debt|shares|customers|"
        "board"
    ),
    "CHANGED": (
        "rose|fell|increased by MONEY|decreased|grew|was amended|was approved|ended on DATE|remained stable"
    ),
    "PURPOSE": (
        "in cash|subject to the TERM|as described in the TERM|on behalf of PARTY|through its TRADE segment"
    ),
    "OFFICER": "PERSON|PERSON|Mr. BOSS|Ms. BOSS|Dr. BOSS|he|she",
    "JOINED": "joined|returned to|left|worked for|was hired by|was with",
    "HOLDS": "is|was|has served as|serves as|became|was named",
    "POST": (
        "Chief Executive Officer|Chief Financial Officer|Chief Operating Officer|President|Vice President|"
        "CEO|CFO|Senior Vice President|Executive Vice President|Chairman|Managing Director|General Counsel|"
        "Treasurer|Secretary|a director|chief executive|Director of TRADE|President and CEO|founder|"
        "Head of TRADE"
    ),
    "TERM": (
        "Company|Company|Agreement|Plan|Merger|Notes|Board of Directors|Purchaser|Seller|Borrower|"
        "Effective Date|Closing Date|Annual Report|Credit Facility|Purchase Agreement|Merger Agreement|"
        "Common Stock|Preferred Stock|Financial Statements|TRADE Agreement|Supplier|Customer|Services|"
        "Parties"
    ),
    "TRADE": "|".join(TRADES),
}
NAME_SLOTS = {
    "ORG": ("ORG", True), "FIRM": ("ORG", False), "PERSON": ("PERSON", True), "BOSS": ("PERSON", False),
    "LOC": ("LOC", True),
}  # fmt: skip


def expanded(word: str, names: Names) -> Sentence:
    if word in PATTERNS:
        pattern = names.chance.choice(PATTERNS[word].split("|"))
        return [token for part in pattern.split() for token in expanded(part, names)]
    if word in NAME_SLOTS:
        return names.name(*NAME_SLOTS[word])
    return amount(word, names.chance) if word in WRITERS else [Token(word, "")]


def business_example(names: Names) -> Example:
    tokens = expanded("SENTENCE", names)
    tokens = [
        t for t, after in zip(tokens, tokens[1:], strict=False) if t.text != "," or after.text not in ",."
    ]
    words = [capitalized(tokens[0].text), *(token.text for token in tokens[1:]), "."]
    return Example(words, {"entity": [*(token.entity for token in tokens), "O"]}, source="generated")
