"""Numbers as people and models write them: `8450`, `$8,450`, `8 450`, `8.45k` and `8.450,00`."""

import re
from decimal import Decimal

from harborco.errors import InputError

CURRENCIES = "$€£¥₹₩"
_MULTIPLES = {"k": 3, "thousand": 3, "m": 6, "million": 6, "bn": 9, "billion": 9}
NUMBER = re.compile(
    rf"""(?<![\w.,]) (?P<sign>[-−](?=[{CURRENCIES}\d]))? (?:[{CURRENCIES}]\s?(?P<inner_sign>[-−])?)?
         (?P<digits> \d{{1,15}}+ (?:[.,]\d{{1,15}}+|[\ \u00a0\u202f'’_]\d{{3}}(?!\d)){{0,6}}+ | \.\d{{1,15}}+ )
         (?:\s?(?P<multiple>{"|".join(_MULTIPLES)})\b)?""",
    re.IGNORECASE | re.VERBOSE,
)
_WITH_DECIMAL_POINT = re.compile(r"(?:\d{1,3}(?:,\d{2,3})*,\d{3}|\d*)(?:\.\d+)?")
_WITH_DECIMAL_COMMA = re.compile(r"(?:\d{1,3}(?:\.\d{3})+|\d+)(?:,\d+)?")


def exact(number: float | Decimal) -> Decimal:
    """Return a number as it was written, so that three steps of 0.1 are 0.3."""
    return Decimal(str(number))


def show_number(number: Decimal) -> str:
    """Format a number with commas between its thousands, and without an exponent or trailing zeros."""
    text = f"{number + 0:,f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def meanings(number: re.Match[str]) -> list[Decimal]:
    """Return what a match of `NUMBER` can mean: first with a decimal point, and then with a decimal comma."""
    digits = re.sub(r"[^\d.,]", "", number["digits"])
    plain = []
    if _WITH_DECIMAL_POINT.fullmatch(digits):
        plain.append(digits.replace(",", ""))
    if _WITH_DECIMAL_COMMA.fullmatch(digits):
        plain.append(digits.replace(".", "").replace(",", "."))
    sign = -1 if number["sign"] or number["inner_sign"] else 1
    power = _MULTIPLES.get((number["multiple"] or "").lower(), 0)
    return list(dict.fromkeys(sign * Decimal(each).scaleb(power) for each in plain))


def read_number(text: str) -> Decimal:
    """Read a text that holds one number, with or without its unit."""
    found = [meanings(number) for number in NUMBER.finditer(text)]
    if len(found) != 1 or not found[0]:
        raise InputError(f'should be one number, not "{text:.60}"')
    return found[0][0]
