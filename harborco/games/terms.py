"""How the option that a deal chooses for a range or a split is written, and read back from what someone wrote."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from decimal import Decimal
from itertools import pairwise

from harborco.errors import InputError
from harborco.games.amounts import Range, Split
from harborco.games.numbers import CURRENCIES, DASHES, NUMBER, exact, meanings
from harborco.games.read_only import ReadOnlyDict, ReadOnlyObject

_SMALL_NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMBER_WORDS = {word: number for number, word in enumerate(_SMALL_NUMBERS)} | {"none": 0, "nothing": 0}
_SPEAKER, _OTHER, _ADDRESSED = ("i", "me", "we", "us", "myself", "mine"), ("them", "they"), ("you", "yours")
_REST = ("rest", "remainder")
_ASIDE = re.compile(r"\((?:you|me|us|myself)\)|\ball(?= \d)", re.IGNORECASE)
_PUNCTUATION = " \n\t:=;,.*"
_LOOSE_DASH = re.compile(rf"[{DASHES}]\s+$")


def any_of(words: Sequence[str]) -> str:
    """Return a pattern for any of these words or names, as a whole. The longest is tried first."""
    return rf"(?<!\w)(?:{'|'.join(map(re.escape, sorted(words, key=len, reverse=True)))})(?!\w)"


def ids_by_word(names: Mapping[str, str]) -> dict[str, str]:
    """Return the id that each id and each name stands for, in any letter case. A name wins over another's id."""
    return {key.casefold(): key for key in names} | {name.casefold(): key for key, name in names.items()}


class Terms(ReadOnlyObject, ABC):
    """The options of one issue whose options are amounts."""

    __slots__ = ("name", "texts", "unit")

    def __init__(self, name: str, unit: str, texts: Sequence[str]) -> None:
        self.name, self.unit = name, unit
        self.texts = tuple(texts)
        """Each option as it is written for someone who is not a party."""

    def show(self, option: int, reader: str | None = None) -> str:
        """Return an option as it is written for this party."""
        return self.texts[option]

    @abstractmethod
    def read(self, text: str, speaker: str | None = None) -> int:
        """Return the option that a text names. Raise `InputError` unless it names exactly one."""

    def _without_digits_of_unit(self, text: str) -> str:
        """Remove the words of a unit such as `$ per 100 km`, whose number is no amount."""
        words = self.unit.lstrip(f"{CURRENCIES} ")
        return re.sub(re.escape(words), " ", text, flags=re.IGNORECASE) if re.search(r"\d", words) else text


class RangeTerms(Terms):
    __slots__ = ("_options", "range")

    def __init__(self, name: str, amounts: Range) -> None:
        self.range = amounts
        self._options = ReadOnlyDict((amount, option) for option, amount in enumerate(amounts.amounts()))
        super().__init__(name, amounts.unit, [amounts.show(amount) for amount in self._options])

    def read(self, text: str, speaker: str | None = None) -> int:
        numbers = list(NUMBER.finditer(self._in_digits(self._without_digits_of_unit(text))))
        amounts = {self._amount(number) for number in numbers}
        if len(amounts) != 1:
            raise InputError(f"the deal needs exactly one amount for {self.name}")
        if (amount := amounts.pop()) is None or amount not in self._options:
            allowed = f"from {self.texts[0]} to {self.texts[-1]}, in steps of {self.range.show(self.range.step)}"
            raise InputError(f'{self.name} can be {allowed}, and not "{text.strip(_PUNCTUATION):.60}"')
        return self._options[amount]

    def _in_digits(self, text: str) -> str:
        """Turn `two weeks` into `2 weeks`. Among other words, as in `a fair one`, a number's word is no amount."""
        first, _, unit = text.strip(_PUNCTUATION).lower().partition(" ")
        is_amount = first in _NUMBER_WORDS and self.unit.lower().startswith(unit)
        return str(_NUMBER_WORDS[first]) if is_amount else text

    def _amount(self, number: re.Match[str]) -> Decimal | None:
        start, end = exact(self.range.start), exact(self.range.end)
        amount = next((each for each in meanings(number, self.unit) if start <= each <= end), None)
        after_dash = _LOOSE_DASH.search(number.string, max(0, number.start() - 4), number.start())
        if amount and after_dash and -amount in self._options:
            raise InputError(f'the dash before the amount of {self.name} may be a minus. Write "{self.name}: AMOUNT".')
        return amount


class SplitTerms(Terms):
    __slots__ = ("_ids", "_mention", "_options", "divisions", "names", "split")

    def __init__(self, name: str, split: Split, names: Mapping[str, str]) -> None:
        """`names` has the name of each party, by its id."""
        self.split, self.names = split, ReadOnlyDict(names)
        self.divisions = tuple(split.divisions(len(names)))
        """Each option as the share of each party."""
        self._options = ReadOnlyDict((shares, option) for option, shares in enumerate(self.divisions))
        self._ids = ReadOnlyDict(ids_by_word(names))
        parties = any_of([*names, *names.values(), *_SPEAKER, *_OTHER, *_ADDRESSED])
        words = any_of([*_NUMBER_WORDS, *_REST, "all"])
        self._mention = re.compile(f"(?P<party>{parties})|(?P<word>{words})|{NUMBER.pattern}", NUMBER.flags)
        super().__init__(name, split.unit, [self._show(shares, None) for shares in self.divisions])

    def show(self, option: int, reader: str | None = None) -> str:
        return self.texts[option] if reader is None else self._show(self.divisions[option], reader)

    def _show(self, shares: Sequence[Decimal], reader: str | None) -> str:
        names = ("you" if key == reader else name for key, name in self.names.items())
        return ", ".join(f"{self.split.show(share)} for {name}" for share, name in zip(shares, names, strict=True))

    def mentions(self, text: str) -> list[re.Match[str]]:
        """Return each mention of a party or a number, in order. One of a party has the group `party`."""
        return list(self._mention.finditer(_ASIDE.sub("", self._without_digits_of_unit(text))))

    def read(self, text: str, speaker: str | None = None) -> int:
        """Read shares such as `2 for me, 1 for Bob` or `Ann: 2`. Those that follow from the rest can be left out."""
        mentions = self.mentions(text)
        who, shares = [each for each in mentions if each["party"]], [each for each in mentions if not each["party"]]
        take_turns = all(bool(a["party"]) != bool(b["party"]) for a, b in pairwise(mentions))
        parties = self._parties([each["party"].casefold() for each in who], speaker)
        if not (parties and take_turns and len(who) == len(shares)):
            raise InputError(f'say who gets how much of {self.name}, as in "{self.texts[len(self.texts) // 2]}"')
        given = {key: self._share(own) for key, own in zip(parties, shares, strict=True) if own[0].lower() not in _REST}
        rest = exact(self.split.total) - sum(given.values())
        takers = (self.names.keys() if len(given) == len(self.names) - 1 else set(parties)) - given.keys()
        division = tuple(given.get(party, rest if party in takers else Decimal(0)) for party in self.names)
        if division not in self._options:
            total, step = (self.split.show(amount) for amount in (self.split.total, self.split.step))
            raise InputError(f"the shares of {self.name} must add up to {total}, in steps of {step}")
        return self._options[division]

    def _parties(self, words: Sequence[str], speaker: str | None) -> list[str]:
        """Return the party that each word means, or none at all if any is in doubt or two are the same.

        A party is shown its share as "for you", and may write that back. So "you" is whoever is left once all the
        other parties have been named.
        """
        others = [party for party in self.names if party != speaker]
        known: dict[str, str] = dict.fromkeys(_SPEAKER, speaker) if speaker else {}
        if speaker and len(others) == 1:
            known |= dict.fromkeys(_OTHER, others[0])
        known |= self._ids
        unnamed = self.names.keys() - {known.get(word) for word in words}
        if len(unnamed) == 1 and len(words) == len(self.names):
            known = dict.fromkeys(_ADDRESSED, unnamed.pop()) | known
        parties = [known[word] for word in words if word in known]
        return parties if len(set(parties)) == len(words) else []

    def _share(self, mention: re.Match[str]) -> Decimal:
        if word := mention["word"]:
            return exact(_NUMBER_WORDS.get(word.lower(), self.split.total))
        amounts = meanings(mention, self.unit or "units")
        return next((amount for amount in amounts if 0 <= amount <= exact(self.split.total)), Decimal(-1))
