"""Lays changes over a game's data, for `extends` and for `Game.replace`.

Mappings merge, except where a mixture of old and new would be something that nobody wrote.
"""

import re
from collections.abc import Collection, Sequence
from copy import deepcopy
from functools import reduce
from typing import Any

from harborco.errors import suggest
from harborco.files.document import Problems, merge
from harborco.games.consistency import as_list, mapping
from harborco.games.draws import Target

_ISSUE_FORMS = ({"options"}, {"range"}, {"split"})
_DRAW_FORMS = ({"start", "end", "step"}, {"one_of"}, {"shuffle"})


def changed(original: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Return a valid game's data with changes. `None` removes a party, an issue or a draw, and all that needs it."""
    _refuse_removing_nothing(original, changes)
    base = deepcopy(original)
    _make_room(base, changes)
    game: dict[str, Any] = merge(base, deepcopy(changes))
    parties, issues, _ = (_remove_nulls(game, part) for part in ("parties", "issues", "draws"))
    for party in mapping(game, "parties").values():
        for issue in issues:
            mapping(party, "scores").pop(issue, None)
            mapping(party, "motives").pop(issue, None)
    rules = mapping(game, "rules")
    rules["veto"] = [party for party in as_list(rules.get("veto")) if party not in parties]
    for issue in issues if rules.get("opening") else ():
        rules["opening"] = _without_issue(",".join(as_list(rules["opening"])), issue, original["issues"][issue])
    if game.get("draws", {}) is None:
        del game["draws"]
    _remove_draws(game, changes, parties, issues)
    return game


def _refuse_removing_nothing(original: dict[str, Any], changes: dict[str, Any]) -> None:
    for part in ("parties", "issues", "draws"):
        for key, value in mapping(changes, part).items():
            if value is None and key not in mapping(original, part):
                cause = f'there is no "{key}" to remove. {suggest(key, mapping(original, part))}'
                raise Problems.at(part, key, cause=cause)


def _make_room(game: dict[str, Any], changes: dict[str, Any]) -> None:
    """Remove what the changes replace whole: an issue's scores or motives, and the form of an issue or a draw."""
    for key, party in mapping(changes, "parties").items():
        for part in ("scores", "motives"):
            own = mapping(mapping(game, "parties").get(key), part)
            own |= dict.fromkeys(own.keys() & mapping(party, part).keys())
    for part, forms in (("issues", _ISSUE_FORMS), ("draws", _DRAW_FORMS)):
        for key, new in mapping(changes, part).items():
            _drop_other_forms(mapping(mapping(game, part), key), new, forms)


def _drop_other_forms(old: dict[str, Any], new: Any, forms: Sequence[set[str]]) -> None:
    given = {key for key, value in new.items() if value is not None} if isinstance(new, dict) else set()
    if any(form & given for form in forms):
        for key in (key for form in forms if not form & given for key in form):
            old.pop(key, None)


def _remove_nulls(data: Any, part: str) -> list[str]:
    removed = [key for key, value in mapping(data, part).items() if value is None]
    for key in removed:
        del data[part][key]
    return removed


def _without_issue(opening: str, key: str, issue: dict[str, Any]) -> str:
    has_amounts = issue.get("range") or issue.get("split")
    label = rf"(?:{re.escape(str(issue['name']))}|{key})\s*[:=][^;]*" if has_amounts else rf"{key}\d+\b"
    return re.sub(rf"(?<!\w){label}", "", opening, flags=re.IGNORECASE)


def _remove_draws(game: dict[str, Any], changes: Any, parties: Collection[str], issues: Collection[str]) -> None:
    """Remove the inherited draws of what is gone, and those that would override a value that the changes give."""
    draws = mapping(game, "draws")
    for path in draws.keys() - mapping(changes, "draws").keys():
        target, shuffle = Target.at(path), draws[path].get("shuffle") or ()
        if kept := [issue for issue in shuffle if issue.upper() not in issues]:
            draws[path]["shuffle"] = kept
        if target.party in parties or target.issue in issues or (shuffle and len(kept) < 2) or _sets(changes, target):
            del draws[path]


def _sets(changes: Any, target: Target) -> bool:
    """Return whether the changes give the value that a draw replaces. A shuffle deals out whatever is given."""
    keys = {
        "threshold": ("parties", target.party, "threshold"),
        "value": ("parties", target.party, "scores", target.issue),
        "total": ("issues", target.issue, "split", "total"),
    }
    if target.kind not in keys:
        return False
    *outer, last = keys[target.kind]
    return last in reduce(mapping, outer, changes)
