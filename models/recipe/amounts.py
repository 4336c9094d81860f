"""Dates, times, sums of money and measures, which are regular in form but rare in prose."""

from calendar import month_abbr, month_name
from datetime import date, timedelta

from mbsp.tokenizer import tokenize

from .chance import Chance
from .sentences import Sentence, phrase

DATE_LAYOUTS = (
    "{0:%Y-%m-%d}", "{0:%Y-%m-%d}", "{0:%m/%d/%Y}", "{0:%d/%m/%Y}", "{0:%d/%m/%y}", "{0:%Y/%m/%d}",
    "{0.month}/{0.day}/{0.year}", "{0.day}/{0.month}/{0:%y}", "{0:%d.%m.%Y}", "{0.day}.{0.month}.{0.year}",
    "{0:%d-%m-%Y}", "{0:%d-%b-%Y}", "{0.day}-{0:%b-%y}", "{0:%d-%b-%Y}", "{0:%d%b%Y}", "{0:%d/%b/%Y}",
    "{0.day} {0:%B %Y}", "{0.day} {0:%b %Y}", "{0:%b}. {0.day}, {0.year}", "{0:%B} {0.day}, {0.year}",
)  # fmt: skip
SIGNS = "$ $ € € € £ £ ¥ ₹ ₩ ₦ ₽ US$ A$ C$ HK$ R$".split()
CODES = (
    "USD EUR GBP CHF JPY CNY RMB INR Rs Rs. AUD CAD NZD SEK NOK DKK PLN BRL MXN ZAR KES NGN SGD AED".split()
)
CURRENCIES = (
    "dollars euros euros yen yuan rupees rupees pesos francs kronor kroner roubles rubles rand naira "
    "shillings dirhams dinars riyals lira baht ringgit rupiah reais zlotys shekels cents pence"
).split()
SCALES = "million million million billion billion crore lakh".split()
SHORT_SCALES = "m m bn bn k K M B mn".split()
SYMBOLS = (
    "kg kg g mg mg mcg µg lb lbs oz km km m cm mm nm µm ft mi ml mL l L kW MW GW kWh W V mA mAh Hz kHz MHz "
    "GHz KB MB GB TB Mbps mph km/h kph m/s ha m² km² m³ psi kPa kcal rpm dB °C °F mg/kg mmol"
).split()
UNITS = (
    "kilograms kilos grams milligrams tonnes tons ounces kilometres kilometers metres meters centimetres "
    "miles feet inches yards litres liters millilitres gallons barrels hectares acres watts megawatts volts "
    "gigabytes"
).split()
MONTHS = frozenset([*month_name, *month_abbr])


def number(chance: Chance) -> str:
    draw, whole = chance.random(), int(10 ** chance.uniform(0.3, 3))
    if draw < 0.2:
        return f"{whole // 10}.{chance.randrange(chance.choice([10, 10, 100]))}"
    return f"{whole * chance.choice([10, 100, 137]):,}" if draw < 0.35 else str(whole)


def day(chance: Chance) -> str:
    text = chance.choice(DATE_LAYOUTS).format(date(1960, 1, 1) + timedelta(chance.randrange(28_000)))
    return text.upper() if chance.odds(0.1) else text


def time(chance: Chance) -> str:
    hour, minute = chance.randrange(24), chance.choice([0, 15, 30, 45, chance.randrange(60)])
    if chance.odds(0.4):
        return f"{hour:02}:{minute:02}" + chance.pick("", "", "", " UTC", " GMT", " CET", ":00")
    half = chance.pick("am", "pm", " am", " pm", " a.m.", " p.m.", " AM", " PM")
    return f"{hour % 12 + 1}{f':{minute:02}' * chance.odds(0.6)}{half}"


def money(chance: Chance) -> str:
    amount, draw = number(chance), chance.random()
    scale = f" {chance.choice(SCALES)}" * chance.odds(0.2)
    if draw < 0.55:
        return chance.choice(SIGNS) + amount + (scale or chance.choice(SHORT_SCALES) * chance.odds(0.5))
    if draw < 0.7:
        return f"{chance.choice(CODES)} {amount}{scale}"
    return f"{amount}{scale} {chance.choice(CURRENCIES if draw < 0.92 else [*CODES, *'€€€€€€'])}"


def quantity(chance: Chance) -> str:
    if chance.odds(0.2):
        return f"{number(chance)} {chance.choice(UNITS)}"
    return number(chance) + " " * chance.odds(0.35) + chance.choice(SYMBOLS)


WRITERS = {"DATE": day, "TIME": time, "MONEY": money, "QUANTITY": quantity}


def tag_of(word: str, kind: str) -> str:
    if word[0].isdigit() or (kind == "MONEY" and word in (*SCALES, *SHORT_SCALES)):
        return "CD"
    if word in SIGNS or word in CODES:
        return "$"
    if word in CURRENCIES or word in UNITS:
        return "NNS"
    return word if word in ",." else "NNP" if word.rstrip(".").title() in MONTHS else "NN"


def amount(kind: str, chance: Chance) -> Sentence:
    """An entity of a type in `WRITERS`."""
    words = tokenize(WRITERS[kind](chance)).tokens.labels["word"].tolist()
    return phrase([(word, tag_of(word, kind)) for word in words], kind)
