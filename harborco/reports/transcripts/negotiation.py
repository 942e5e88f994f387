"""Negotiations as the viewer and `harborco show` present them."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from harborco.analysis.scoring.measures import outcomes
from harborco.analysis.scoring.scored_trials import ScoredTrials, score
from harborco.analysis.scoring.seats import agent_types, seat_agents
from harborco.negotiation.verdicts import describe_deal
from harborco.reports.formats import listing
from harborco.reports.parts import Options
from harborco.store.reader import StoredRun, StoredTrial
from harborco.trials.transcript import Entry, Transcript


def transcripts(run: StoredRun, trials: Sequence[StoredTrial], options: Options) -> Iterator[Transcript]:
    presenters = [_Presenter(run, played) for played in score(run, trials, options.acceptance)]
    places = {trial.id: (each, at) for each in presenters for at, trial in enumerate(each.played.trials)}
    for trial in trials:
        presenter, at = places[trial.id]
        yield presenter.transcript(at, run.texts(trial.id))


class _Presenter:
    def __init__(self, run: StoredRun, played: ScoredTrials) -> None:
        self.run, self.played = run, played
        self.names = {key: party.name for key, party in played.game.parties.items()}
        self.outcomes = outcomes(played)["outcome"]
        self.verdict, self.agents = cache(self._verdict), cache(self._agents)

    def transcript(self, at: int, texts: Mapping[str, Any]) -> Transcript:
        played, trial = self.played, self.played.trials[at]
        start, flags = played.starts[at], trial.record.get("flags", {})
        deals = played.deal[start : start + played.lengths[at]].tolist()
        entries = []
        for turn, (speaker, deal) in enumerate(zip(trial.record.get("speakers", ()), deals, strict=True)):
            notes = {name: column[turn] for name, column in texts.items() if turn < len(column) and column[turn]}
            headline, marks = self.verdict(deal, bool(played.complete[at]) and turn == len(deals) - 1)
            text = notes.pop("public", "")
            entries.append(Entry(self.names[speaker], text, notes, headline, marks, flags.get(str(turn), ()), turn))
        return Transcript(trial.id, self.outcomes[at] or trial.status, entries, self._facts(at))

    def _verdict(self, deal: int, final: bool) -> tuple[str, list[tuple[str, bool]]]:
        """The headline of a turn, and each party's score, threshold and vote."""
        game = self.played.game
        chosen = game.agenda.parse(self.played.codes[deal]) if deal >= 0 else None
        return describe_deal(game, chosen, final, self.played.acceptance)

    def _agents(self, setup: str) -> str:
        agents = seat_agents(self.run, setup)
        seats = {agent: [self.names[p] for p in agents if agents[p] == agent] for agent in agents.values()}
        return "; ".join(
            f"{agent} [{agent_types([agent])}] for {listing(names) if len(seats) > 1 else 'all parties'}"
            for agent, names in seats.items()
        )

    def _facts(self, at: int) -> dict[str, str]:
        trial = self.played.trials[at]
        personas = [
            f"{self.names[party]}: " + ", ".join(f"{trait} {level:.3g}" for trait, level in own["targets"].items())
            for party, own in trial.record.get("personas", {}).items()
            if own.get("targets")
        ]
        handed = [f"{self.names[party]} to {agent}" for party, agent in trial.record.get("handed_to", {}).items()]
        facts = {
            "Game": self.played.game.title,
            "Agents": self.agents(trial.setup),
            "Personas": "; ".join(personas),
            "Handed over": "; ".join(handed),
            "Source": trial.record.get("source"),
            "Continues": trial.record.get("original", {}).get("trial"),
            "Acceptance": "strict" if self.played.acceptance == "strict" else "",
        }
        return {name: fact for name, fact in facts.items() if fact}
