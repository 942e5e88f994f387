"""Numbers as people and models write them: `8450`, `$8,450`, `8 450`, `8.45k` and `8.450,00`."""

import re
from decimal import Decimal

from harborco.errors import InputError

CURRENCIES = "$€£¥₹₩"
DASHES = "-−–"
_MULTIPLES = {"k": 3, "thousand": 3, "grand": 3, "bn": 9, "billion": 9}
_MULTIPLES |= dict.fromkeys(("m", "mn", "mil", "mio", "million"), 6)
NUMBER = re.compile(
    rf"""(?<!\w) (?<!\d[.,]) (?P<sign>(?:[{DASHES}]|(?:minus|negative)\s)(?=[{CURRENCIES}.\d]))?
         (?:(?P<currency>[{CURRENCIES}])\s?(?P<inner_sign>[{DASHES}])?)?
         (?P<digits> \d{{1,15}}+ (?:[.,]\d{{1,15}}+|[\ \u00a0\u202f'’_]\d{{3}}(?!\d)){{0,6}}+ | \.\d{{1,15}}+ )
         (?!\d|e\d|\s?[¼-¾⅐-⅞])
         (?:\s?(?P<multiple>{"|".join(_MULTIPLES)})\b)?""",
    re.IGNORECASE | re.VERBOSE,
)
_PERCENT = re.compile(r"%|per ?cent", re.IGNORECASE)
_MEASURE = re.compile(rf"[\s-]?(?:([{CURRENCIES}])|(%|per ?cent)|(minute|hour|day|week|month|year)s?\b)", re.IGNORECASE)
"""What can follow a number to say what it counts: a currency, a percentage or a period of time."""
_WITH_DECIMAL_POINT = re.compile(r"(?:\d{1,3}(?:,\d{2,3})*,\d{3}|\d*)(?:\.\d+)?")
_WITH_DECIMAL_COMMA = re.compile(r"(?:\d{1,3}(?:\.\d{3})+|\d+)(?:,\d+)?")


def exact(number: float | Decimal) -> Decimal:
    """Return a number as it was written, so that three steps of 0.1 are 0.3."""
    return Decimal(str(number))


def show_number(number: Decimal) -> str:
    """Format a number with commas between its thousands, and without an exponent or trailing zeros."""
    text = f"{number + 0:,f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def meanings(number: re.Match[str], unit: str = "") -> list[Decimal]:
    """Return what a match of `NUMBER` can mean as an amount of this unit, with the likeliest meaning first.

    A decimal point is likelier than a decimal comma. A number that is plainly of another unit has no meaning.
    """
    if unit and _has_other_unit(number, unit):
        return []
    digits = re.sub(r"[^\d.,]", "", number["digits"])
    plain = []
    if _WITH_DECIMAL_POINT.fullmatch(digits):
        plain.append(digits.replace(",", ""))
    if _WITH_DECIMAL_COMMA.fullmatch(digits):
        plain.append(digits.replace(".", "").replace(",", "."))
    sign = -1 if number["sign"] or number["inner_sign"] else 1
    powers = _powers((number["multiple"] or "").lower(), unit)
    return list(dict.fromkeys(sign * Decimal(each).scaleb(power) for power in powers for each in plain))


def _powers(multiple: str, unit: str) -> tuple[int, ...]:
    """Return the powers of ten that can turn a number into the unit. In `€ million`, 5, 5m and 5,000,000 are all 5."""
    word = next(iter(re.findall(r"[^\W\d]+", unit.lower())), "")
    if multiple and multiple == word:
        return (0,)
    is_money = any(sign in unit for sign in CURRENCIES)
    own = _MULTIPLES.get(word, 0) if is_money or len(word) > 1 else 0  # By itself, "m" is a metre.
    return (_MULTIPLES[multiple] - own,) if multiple else (0, -own)


def _has_other_unit(number: re.Match[str], unit: str) -> bool:
    """Return whether a number is in another currency or period than the unit, or is a percentage where none is due."""
    after, own = _MEASURE.match(number.string, number.end()), _MEASURE.match(unit)
    currency, percent, period = after.groups() if after else (None, None, None)
    currency = number["currency"] or currency
    if percent and not _PERCENT.search(unit):
        return True
    if not own:
        return False
    return bool(currency and currency != own[1]) or bool(period and own[3] and period.lower() != own[3].lower())


def read_number(text: str, unit: str = "") -> Decimal:
    """Read a text that holds one number, with or without its unit."""
    found = [meanings(number, unit) for number in NUMBER.finditer(text)]
    if len(found) != 1 or not found[0]:
        raise InputError(f'should be one number{f" of {unit}" if unit else ""}, not "{text:.60}"')
    return found[0][0]
