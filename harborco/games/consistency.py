"""Checks that the parts of a game fit together.

The checks take plain data, however broken it is, so that all of a file's faults can be reported at once.
"""

from collections.abc import Iterator
from typing import Any

from harborco.errors import InputError, unknown
from harborco.files.document import Location
from harborco.games.agenda import Agenda

_LocatedFaults = Iterator[tuple[Location, str]]


def mapping(data: Any, key: str) -> dict[str, Any]:
    """Return the mapping under `key`, or an empty one if there is none. Validation reports that fault separately."""
    part = data.get(key) if isinstance(data, dict) else None
    return part if isinstance(part, dict) else {}


def as_list(value: object) -> list[str]:
    """Return a list of names from a list, from text with commas, or from None."""
    if value is None:
        return []
    items = value if isinstance(value, list | tuple) else str(value).split(",")
    return [str(item).strip() for item in items]


def with_exact_ids(data: Any) -> Any:
    """Return the data with the party ids in its rules spelt as in `parties`.

    The rules may use another letter case, as long as only one party can be meant.
    """
    rules, ids = mapping(data, "rules"), [str(key) for key in mapping(data, "parties")]

    def exact(key: str) -> str:
        matches = [known for known in ids if known.casefold() == key.casefold()]
        return matches[0] if len(matches) == 1 else key

    if not isinstance(rules.get("proposer"), str):
        return data
    spelt = {"proposer": exact(rules["proposer"]), "veto": [exact(key) for key in as_list(rules.get("veto"))]}
    return data | {"rules": rules | spelt}


def repeated_issues(data: Any) -> _LocatedFaults:
    """Yield a fault for each issue that is given twice, as `a` and `A`. Validation would silently keep only one."""
    parts: dict[Location, dict[str, Any]] = {("issues",): mapping(data, "issues")}
    for key, party in mapping(data, "parties").items():
        parts |= {("parties", key, part): mapping(party, part) for part in ("scores", "motives")}
    for location, part in parts.items():
        seen: dict[str, str] = {}
        for issue in part:
            first = seen.setdefault(str(issue).upper(), issue)
            if first != issue:
                yield (*location, issue), f'"{first}" and "{issue}" are the same issue. Remove or rename one.'


def contradictions(data: Any) -> _LocatedFaults:
    """Yield a fault wherever the scores, rules, names or opening deal do not fit the game's issues and parties."""
    sizes = {str(key).upper(): _listed_options(issue) for key, issue in mapping(data, "issues").items()}
    parties, rules = mapping(data, "parties"), mapping(data, "rules")
    if sizes:
        for key, party in parties.items():
            yield from _score_problems(key, party, sizes)
    if parties:
        yield from _rule_problems(rules, parties)
        yield from _name_problems(rules, parties)
    if rules.get("opening") and sizes and all(sizes.values()):
        try:
            Agenda(sizes).parse(",".join(as_list(rules["opening"])))
        except InputError as error:
            yield ("rules", "opening"), f"opening deal: {error}"


def _listed_options(issue: Any) -> int:
    """Return how many options an issue lists. A range or a split has none yet, and is checked as it is expanded."""
    if not isinstance(issue, dict) or issue.get("range") or issue.get("split"):
        return 0
    return len(issue["options"]) if isinstance(issue.get("options"), list | tuple) else 0


def _score_problems(key: str, party: Any, sizes: dict[str, int]) -> _LocatedFaults:
    for part in ("scores", "motives"):
        for issue in mapping(party, part):
            if str(issue).upper() not in sizes:
                yield ("parties", key, part, issue), str(unknown("issue", issue, sizes))
    if not isinstance(party, dict) or not isinstance(party.get("scores"), dict):
        return
    scores = {str(issue).upper(): listed for issue, listed in party["scores"].items()}
    for issue, size in sizes.items():
        given = scores.get(issue, ())
        if size and isinstance(given, list | tuple) and len(given) != size:
            message = f'party "{key}" gives {len(given)} scores for issue {issue}, which has {size} options'
            yield ("parties", key, "scores", issue), message


def _rule_problems(rules: dict[str, Any], parties: dict[str, Any]) -> _LocatedFaults:
    ids = [str(key) for key in parties]
    vetoes = [("veto", key) for key in as_list(rules.get("veto"))]
    for part, key in [("proposer", rules.get("proposer")), *vetoes]:
        if key is not None and str(key) not in ids:
            yield ("rules", part), str(unknown("party", key, ids))
    if rules.get("proposer_veto") is False and rules.get("proposer") in as_list(rules.get("veto")):
        yield ("rules", "veto"), "the proposer is listed here, but `proposer_veto` is false. Remove one of the two."
    quorum = rules.get("quorum")
    if isinstance(quorum, int) and quorum > len(ids):
        yield ("rules", "quorum"), f"the quorum is {quorum}, but there are only {len(ids)} parties"


def _name_problems(rules: dict[str, Any], parties: dict[str, Any]) -> _LocatedFaults:
    named: dict[str, str] = {}
    for key, party in parties.items():
        name = str(party.get("name") or key) if isinstance(party, dict) else str(key)
        first = named.setdefault(name.casefold(), key)
        if first != key:
            yield ("parties", key, "name"), f'parties "{first}" and "{key}" have the same name'
    if "proposer" in parties and rules.get("proposer") != "proposer":
        yield ("parties", "proposer"), 'only the proposer can have the id "proposer", which studies use for its seat'
