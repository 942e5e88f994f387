"""Makes printable role sheets for a class, in the same words that a model in each seat is given."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from html import escape
from typing import Any

from harborco.errors import InputError
from harborco.files.document import Document, Problems
from harborco.games.drawing import Drawer
from harborco.games.game import Game, Party
from harborco.games.scoring import show_score
from harborco.negotiation.prompts.briefing import briefing_modules, briefing_variables
from harborco.negotiation.protocols.feasibility import refuse_impossible
from harborco.negotiation.settings import Behaviour, Settings
from harborco.negotiation.setup import Arrangements, mediator_sheet
from harborco.negotiation.view import MEDIATOR

_STYLE = """
@page { margin: 16mm }
body { font: 10.5pt/1.35 Georgia, serif; color: #111; max-width: 48em; margin: auto; padding: 0 1em }
section { break-after: page } section:last-child { break-after: auto }
header { font: 9pt sans-serif; color: #555; border-bottom: 1px solid #999; margin-top: 1em }
h1 { font-size: 17pt; margin: .5em 0 } h2 { font-size: 12.5pt; margin: 1em 0 .3em; break-after: avoid }
p, ul { margin: .4em 0; break-inside: avoid } p:has(+ ul) { break-after: avoid }
table { width: 100%; border-collapse: collapse; margin: .7em 0; break-inside: avoid }
th, td { padding: .15em .5em; border-bottom: 1px solid #ccc; text-align: start; vertical-align: top }
th { background: #eee } td:first-child { width: 2.5em } td[colspan] { font-style: italic }
td.worth { font-style: normal; font-weight: bold }
.score { text-align: end; width: 3.5em; font-weight: bold }
"""


class RoleSheets:
    """The sheets of a game's parties and of any mediator, for talks that are held in one way."""

    def __init__(self, game: Game, talks: Mapping[str, Any]) -> None:
        """`talks` may have a study's `protocol`, `rounds`, `votes` and `caucus`, and whether there is a `mediator`.

        Its `seed` chooses the draw: that of the first repeat of a study with this seed. No sheet states it,
        since it would let a party work out the others' values.
        """
        if game.draws:
            drawer = Drawer(game)
            game = drawer.game_with(drawer.draw(talks.get("seed", 0), repeat=0))
        elif "seed" in talks:
            raise InputError("a seed chooses a draw, and this game has no draws")
        self.game, self.held = game, _arrangements(game, talks)
        self.seats = game.parties | {MEDIATOR: mediator_sheet(game)} if self.held.has_mediator else game.parties
        # The rules of the other protocols state the rounds. Under this one, a model is told them turn by turn.
        self._adds_rounds = "rounds" in talks and self.held.protocol == "final_proposal"

    def page(self, seats: Iterable[str]) -> str:
        """Return one HTML document with these seats' sheets. Each public and confidential part starts a new page."""
        title, sheets = escape(self.game.title or "Role sheets"), "".join(map(self._sheet, seats))
        head = f'<meta charset="utf-8"><title>{title}</title><style>{_STYLE}</style>'
        return f"<!doctype html>\n<html><head>{head}</head><body>\n{sheets}</body></html>\n"

    def _sheet(self, seat: str) -> str:
        game, own, is_mediator = self.game, self.seats[seat], seat not in self.game.parties
        texts = briefing_modules(game.public, own, Behaviour(), self.held, is_mediator)
        if self._adds_rounds:
            texts["rules"] += f"\n- Rounds of talk before the final proposal: {self.held.rounds}."

        issue_names = [terms.name for terms in game.agenda.terms.values()]

        def modules(*names: str) -> str:
            return "".join(html for name in names for html in _blocks(texts[name], issue_names))

        common = modules("story", "parties", "issues", "rules", "draws", "mediator", "caucus")
        if is_mediator:  # It has no secrets, and so needs no page for them.
            return f"<section><header>For the mediator</header>\n{common}{modules('brief')}</section>\n"
        variables = briefing_variables(game.public, own, self.held)
        tables = "".join(_table(game, own, issue) for issue in variables["sheet"])
        if limit := variables["limit"]:
            tables += f"<p>Your limit is <b>{escape(limit)}</b>: that is the last amount that meets your threshold.</p>"
        return (
            f"<section><header>For {escape(own.name)}: what everyone knows</header>\n{common}</section>\n"
            f"<section><header>Confidential: for {escape(own.name)} only</header>\n"
            f"{modules('brief', 'payoff')}{tables}</section>\n"
        )


def _arrangements(game: Game, talks: Mapping[str, Any]) -> Arrangements:
    """Return how the talks are held, and refuse what a study would refuse."""
    source = Document.of(dict(talks), "role sheets")
    settings = source.without("mediator", "seed").parse(Settings)
    held = Arrangements.usual_for(game)._replace(
        protocol=settings.protocol or game.rules.protocol,
        rounds=settings.rounds,
        votes=settings.votes,
        caucus=settings.caucus,
        has_mediator=bool(talks.get("mediator")),
    )
    try:
        if "votes" in talks and held.protocol != "votes":
            raise Problems.at("votes", cause=f"a number of votes needs the protocol votes, and this is {held.protocol}")
        refuse_impossible(game, held)
    except Problems as problems:
        raise source.error(problems) from None
    return held


def _blocks(text: str, issue_names: Collection[str]) -> Iterator[str]:
    """Yield HTML for the wording's headings, lists and paragraphs. Everything else in it is escaped as text."""
    for block in re.split(r"\n\s*\n", escape(text)):
        if heading := re.fullmatch(r"(#{1,2}) (.*)", block):
            yield f'<h{len(heading[1])} dir="auto">{heading[2]}</h{len(heading[1])}>\n'
            continue
        lead, *items = re.split(r"^- ", block, flags=re.MULTILINE)
        first, _, rest = (lead := lead.strip()).partition("\n")
        if re.match(r"Issue \w+: ", first) or (items and first in map(escape, issue_names)):
            lead = f"<b>{first}</b><br>{rest}"
        if lead:
            yield f'<p dir="auto">{lead.removesuffix("<br>")}</p>\n'
        if items:
            yield f"<ul>{''.join(f'<li>{item.strip()}</li>' for item in items)}</ul>\n"


def _table(game: Game, party: Party, briefed: Mapping[str, Any]) -> str:
    """Return the scores of one issue. `briefed` is that issue's entry in the party's briefing."""
    key = briefed["id"]
    issue = game.issues[key]
    title = escape(issue.name if issue.has_amounts else f"Issue {key}: {issue.name}")
    rows = [f'<tr><th colspan="2">{title}</th><th class="score">Score</th></tr>']
    if briefed["motive"]:
        rows.append(f'<tr><td colspan="3" dir="auto">{escape(briefed["motive"])}</td></tr>')
    if issue.has_amounts:
        rows.append(f'<tr><td colspan="3" class="worth" dir="auto">{escape(briefed["worth"])}.</td></tr>')
        return f"<table>{''.join(rows)}</table>\n"
    for number, (text, score) in enumerate(zip(issue.options, party.scores[key], strict=True), start=1):
        cells = f'<td>{key}{number}</td><td dir="auto">{escape(text)}</td><td class="score">{show_score(score)}</td>'
        rows.append(f"<tr>{cells}</tr>")
    return f"<table>{''.join(rows)}</table>\n"
