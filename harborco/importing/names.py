"""Works out which party of the game each name in the logs stands for."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping

from harborco.errors import InputError, unknown
from harborco.games.game import Game

AskForParty = Callable[[str, Mapping[str, str]], str]
"""A function that asks the user. It takes a name from the logs and the candidates' names by id, and returns an id."""


class PartyMatcher:
    """Matches names in logs to a game's parties. `given` holds the matches that the user stated with `--party`."""

    def __init__(self, game: Game, given: Mapping[str, str], ask: AskForParty | None = None) -> None:
        self._names = {party: details.name for party, details in game.parties.items()}
        self._ask = ask
        self._known = {_words(party): party for party in self._names}
        self._known |= {_words(name): party for party, name in self._names.items()}
        self._known |= {_words(name): self._party(party) for name, party in given.items()}

    def match(self, names: Iterable[str]) -> dict[str, str]:
        """Return the party id for each of the names in one negotiation. No two names may be the same party."""
        names = list(names)
        found = {name: party for name in names if (party := self._known.get(_words(name)))}
        free = [party for party in self._names if party not in found.values()]
        near = {name: self._similar_parties(name, free) for name in names if name not in found}
        claimed = [party for parties in near.values() for party in parties]
        for name, parties in near.items():
            if len(parties) == 1 and claimed.count(parties[0]) == 1:
                found[name] = parties[0]
        for name in names:
            if name not in found:
                found[name] = self._ask_for_party(name, [party for party in free if party not in found.values()])
        for party in self._names:
            same = list({_words(name): name for name in found if found[name] == party}.values())
            if len(same) > 1:
                raise InputError(f'"{same[0]}" and "{same[1]}" cannot both be the party "{party}". Check --party.')
        return found

    def _similar_parties(self, name: str, parties: Iterable[str]) -> list[str]:
        """Return the parties whose name only adds or drops words, as "The bank" and "Development bank" do."""
        words = set(_words(name))
        theirs = {party: set(_words(self._names[party])) for party in parties}
        return [party for party, other in theirs.items() if words <= other or other <= words]

    def _ask_for_party(self, name: str, candidates: list[str]) -> str:
        """Ask which candidate a name stands for and remember the answer, or raise an error if nobody can be asked."""
        if not candidates:
            raise InputError(f'"{name}" is not a party of this game, and all its parties are taken. Check --game.')
        if self._ask is None:
            raise InputError(
                f'cannot tell which party "{name}" is. If --game is right, add --party "{name}=ID", '
                f"where ID is one of: {', '.join(candidates)}."
            )
        party = self._party(self._ask(name, {party: self._names[party] for party in candidates}))
        self._known[_words(name)] = party
        return party

    def _party(self, typed: str) -> str:
        """Return the id of the party whose id or name the user typed."""
        if typed in self._names:
            return typed
        if _words(typed) not in self._known:
            raise unknown("party", typed, self._names)
        return self._known[_words(typed)]


def same_name(first: str, second: str) -> bool:
    return first == second or _words(first) == _words(second)


def _words(name: str) -> tuple[str, ...]:
    """Return the words by which names are compared, without letter case, punctuation or "the"."""
    words = re.findall(r"[^\W_]+", re.sub(r"['’]", "", unicodedata.normalize("NFKC", name).casefold()))
    return tuple(word for word in words if word != "the") or (name,)
