"""Names of people, places and companies from many countries, made from Faker's lists."""

import pkgutil
import unicodedata
from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module

from .chance import Chance
from .sentences import Sentence, capitalized, phrase

PARTICLES = "van,van der,van den,von,de,de la,del,da,dos,di,du,le,bin,binti,bint,ibn,ben,al,el,ter,af".split(
    ","
)
LEGAL_FORMS = (
    "Inc.|, Inc.|, Inc.|, Inc.|Inc|Corp.|Corporation|Corporation|Company|Co.|& Co.|Ltd.|Ltd|Limited|LLC|"
    ", LLC|, LLC|, L.L.C.|LP|, L.P.|LLP|plc|PLC|Incorporated|Co. , Ltd.|Pty Ltd|Pvt. Ltd.|Pte. Ltd.|GmbH|AG|"
    "SE|SA|S.A.|S.p.A.|N.V.|B.V.|AB|ASA|A/S|Oy|, N.A.|Group|Holdings|Partners|& Sons"
).split("|")
TRADES = (
    "Advisors Aerospace Airlines Airways Associates Bancorp Bank Biosciences Brands Capital Chemicals "
    "Communications Construction Consulting Electric Electronics Energy Engineering Enterprises "
    "Entertainment Financial Foods Gas Global Group Health Healthcare Holding Holdings Hotels Industries "
    "Insurance International Investments Laboratories Labs Logistics Management Manufacturing Media Medical "
    "Mining Motors Networks Oil Partners Petroleum Pharma Pharmaceuticals Power Products Properties Realty "
    "Resorts Resources Retail Securities Semiconductor Services Shipping Software Solutions Steel Stores "
    "Systems Technologies Technology Telecom Therapeutics Trust Ventures Wireless"
).split()
BRAND_ENDINGS = "a ex ia ica ics is ium ix on ent era io o us yx ys com co corp gen tech tel tron ify".split()


def is_latin(name: object) -> bool:
    return (
        isinstance(name, str)
        and name[:1].isupper()
        and all(char in " -'" or unicodedata.name(char, "").startswith("LATIN") for char in name)
    )


def listed(provider: str, *attributes: str) -> Iterator[tuple[str, list[str]]]:
    """The names in Latin letters that each of Faker's locales has under these attributes."""
    package = import_module(f"faker.providers.{provider}")
    for locale in pkgutil.iter_modules(package.__path__):
        lists = [vars(import_module(f"{package.__name__}.{locale.name}").Provider).get(a) for a in attributes]
        names = {
            name
            for found in lists
            if isinstance(found, tuple | list | dict)
            for name in found
            if is_latin(name)
        }
        if len(names) >= 5:
            yield locale.name, sorted(names)


@cache
def given_names() -> dict[str, list[str]]:
    kinds = (f"first_{script}names{sex}" for script in ("", "romanized_") for sex in ("", "_male", "_female"))
    return dict(listed("person", *kinds, "middle_names", "first_names_unisex"))


@cache
def family_names() -> dict[str, list[str]]:
    return dict(
        listed("person", "last_names", "last_romanized_names", "last_names_male", "unisex_last_names")
    )


@cache
def places() -> dict[str, list[str]]:
    countries = {"": dict(listed("address", "countries"))["en"]}
    return dict(listed("address", "cities", "states", "provinces")) | countries


class Names:
    """`companies` are words that name an organisation by themselves, and `nouns` any common words."""

    def __init__(self, companies: list[str], nouns: list[str], chance: Chance) -> None:
        self.companies, self.nouns, self.chance = companies, nouns, chance

    def any_of(self, lists: Mapping[str, list[str]], locale: str = "?") -> str:
        name = self.chance.choice(lists.get(locale) or self.chance.choice(list(lists.values())))
        if self.chance.odds(0.6):  # English text often drops the accents.
            letters = unicodedata.normalize("NFD", name)
            return "".join(char for char in letters if not unicodedata.combining(char))
        return name

    def person(self, whole: bool) -> str:
        locale, draw = self.chance.choice(list(given_names())), self.chance.random()
        given, family = self.any_of(given_names(), locale), self.any_of(family_names(), locale)
        if not whole:
            return given if draw < 0.7 else family
        if draw < 0.12:
            return f"{given} {self.chance.choice(PARTICLES)} {family}"
        if draw < 0.2:
            return f"{given} {self.any_of(given_names(), locale)[0]}. {family}"
        if draw < 0.3:
            return f"{given} {self.any_of(given_names(), locale)} {family}"
        if draw < 0.42:
            return f"{family} {given} {self.any_of(given_names(), locale)}"
        if draw < 0.46:
            return (
                f"{given} {self.chance.pick('al', 'el', 'Al', self.any_of(family_names(), locale))}-{family}"
            )
        return f"{given} {family}"

    def place(self) -> str:
        return self.any_of(places())

    def brand(self) -> str:
        chance, draw = self.chance, self.chance.random()
        if draw < 0.35:
            return chance.choice(self.companies)
        if draw < 0.55:
            return "".join(
                chance.choices("AABCCCDEEFGHIILMMNPPRSSSTTUVWX", k=chance.choice([2, 3, 3, 3, 4, 4, 5]))
            )
        first, second = (capitalized(chance.choice(self.nouns)) for _ in range(2))
        if draw < 0.75:
            return first[: chance.randint(4, 6)].rstrip("aeiouy") + chance.choice(BRAND_ENDINGS)
        return first if draw < 0.82 else first + (second if draw < 0.93 else second.lower())

    def company(self, whole: bool) -> str:
        chance, draw = self.chance, self.chance.random()
        if not whole:
            return self.brand()
        words = [self.brand() if draw < 0.6 else self.any_of(family_names()) if draw < 0.8 else self.place()]
        if chance.odds(0.25):
            words.insert(chance.randrange(2), capitalized(chance.choice(self.nouns)))
        words += chance.sample(TRADES, chance.choice([0, 1, 1, 1, 2]))
        if chance.odds(0.6) or len(words) == 1:
            words.append(chance.choice(LEGAL_FORMS))
        return " ".join(words)

    def name(self, kind: str, whole: bool) -> Sentence:
        """A PERSON, an ORG or a LOC; if not `whole`, the one word that it goes by."""
        text = (
            self.place() if kind == "LOC" else self.person(whole) if kind == "PERSON" else self.company(whole)
        )
        return phrase([(word, {",": ",", "&": "CC"}.get(word, "NNP")) for word in text.split()], kind)
