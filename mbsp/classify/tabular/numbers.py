"""Numbers as spreadsheets write them: with either decimal mark, grouped digits, currency or percent."""

import math
import re
import unicodedata

MISSING = frozenset({"", "?", "-", "--", "\u2013", "\u2014", ".", "na", "n/a", "#n/a", "nan", "null", "none"})

_PATTERNS = {
    decimal: re.compile(
        r"(?P<open>\()?(?P<sign>[-+]?)[$€£¥]? ?(?P<late_sign>-?)"
        rf"(?P<whole>[1-9]\d{{0,2}}(?:[{group} '’]\d{{2,3}})*[{group} '’]\d{{3}}|\d*)"
        rf"(?:[{decimal}](?P<fraction>\d*))?(?P<exponent>[eE][-+]?\d{{1,3}})?"
        r" ?(?:(?P<percent>%)|[$€£¥])?(?(open)\))"
    )
    for decimal, group in (".,", ",.")
}
_PLAIN = {mark: re.compile(rf"-?[0-9]{{1,99}}(?:[{mark}][0-9]*)?") for mark in ".,"}


def read_number(text: str, decimal: str) -> float | None:
    """The finite number, NaN for a missing one, or None if the text is something else."""
    if _PLAIN[decimal].fullmatch(text):  # Most are, and need none of the below.
        return float(text.replace(",", "."))
    if text.lower() in MISSING:
        return math.nan
    match = _PATTERNS[decimal].fullmatch(unicodedata.normalize("NFKC", text).replace("\u2212", "-"))
    if not match or not (match["whole"] or match["fraction"]):
        return None
    whole = match["whole"] if match["whole"].isdecimal() else re.sub(r"\D", "", match["whole"])
    number = float(f"{whole}.{match['fraction'] or 0}{match['exponent'] or ''}")
    sign = -1 if match["open"] or match["late_sign"] or match["sign"] == "-" else 1
    return sign * number / (100 if match["percent"] else 1) if math.isfinite(number) else None
