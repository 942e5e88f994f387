"""Faults between the parts of a game. These work on plain data, however broken, so that all are reported at once."""

from collections.abc import Iterator
from typing import Any

from harborco.errors import InputError, unknown
from harborco.files.document import Location
from harborco.games.agenda import Agenda

Found = Iterator[tuple[Location, str]]


def mapping(data: Any, key: str) -> dict[str, Any]:
    """A part that should be a mapping. Where it is not, its own validation says so."""
    part = data.get(key) if isinstance(data, dict) else None
    return part if isinstance(part, dict) else {}


def as_list(value: object) -> list[str]:
    """Names, typed as a list or with commas."""
    items = value if isinstance(value, list | tuple) else [] if value is None else str(value).split(",")
    return [str(item).strip() for item in items]


def with_exact_ids(data: Any) -> Any:
    """The rules may spell a party's id in another letter case, as long as only one party is meant."""
    rules, ids = mapping(data, "rules"), [str(key) for key in mapping(data, "parties")]

    def exact(key: str) -> str:
        matches = [known for known in ids if known.casefold() == key.casefold()]
        return matches[0] if len(matches) == 1 else key

    if not isinstance(rules.get("proposer"), str):
        return data
    spelt = {"proposer": exact(rules["proposer"]), "veto": [exact(key) for key in as_list(rules.get("veto"))]}
    return data | {"rules": rules | spelt}


def repeated_issues(data: Any) -> Found:
    """Validation turns `a` into `A`, and would keep only one of them."""
    parts: dict[Location, dict[str, Any]] = {("issues",): mapping(data, "issues")}
    for key, party in mapping(data, "parties").items():
        parts |= {("parties", key, part): mapping(party, part) for part in ("scores", "motives")}
    for location, part in parts.items():
        seen: dict[str, str] = {}
        for issue in part:
            if (first := seen.setdefault(str(issue).upper(), issue)) != issue:
                yield (*location, issue), f'"{first}" and "{issue}" are the same issue. Remove or rename one.'


def contradictions(data: Any) -> Found:
    options = {str(key).upper(): _listed(issue, "options") for key, issue in mapping(data, "issues").items()}
    sizes = {key: len(listed) for key, listed in options.items()}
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


def _listed(data: Any, key: str) -> list[Any]:
    part = data.get(key) if isinstance(data, dict) else None
    return list(part) if isinstance(part, list | tuple) else []


def _score_problems(key: str, party: Any, sizes: dict[str, int]) -> Found:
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


def _rule_problems(rules: dict[str, Any], parties: dict[str, Any]) -> Found:
    ids = [str(key) for key in parties]
    for part, key in (("proposer", rules.get("proposer")), *(("veto", key) for key in as_list(rules.get("veto")))):
        if key is not None and str(key) not in ids:
            yield ("rules", part), str(unknown("party", key, ids))
    if isinstance(quorum := rules.get("quorum"), int) and quorum > len(ids):
        yield ("rules", "quorum"), f"the quorum is {quorum}, but there are only {len(ids)} parties"


def _name_problems(rules: dict[str, Any], parties: dict[str, Any]) -> Found:
    named: dict[str, str] = {}
    for key, party in parties.items():
        name = str(party.get("name") or key) if isinstance(party, dict) else str(key)
        if (first := named.setdefault(name.casefold(), key)) != key:
            yield ("parties", key, "name"), f'parties "{first}" and "{key}" have the same name'
    if "proposer" in parties and rules.get("proposer") != "proposer":
        yield ("parties", "proposer"), 'only the proposer can have the id "proposer", which studies use for its seat'
