"""Negotiations as the viewer and `harborco show` present them."""

from collections.abc import Iterator, Sequence
from functools import cache

from harborco.analysis.scoring.measures import outcome_names
from harborco.analysis.scoring.scored_trials import ScoredTrials, score
from harborco.analysis.scoring.seats import agent_types, seat_agents
from harborco.negotiation.payoffs import describe_deal
from harborco.negotiation.record import PUBLIC, Record, Texts
from harborco.reports.formats import listing
from harborco.reports.parts import Options
from harborco.store.reader import StoredRun, StoredTrial
from harborco.trials.transcript import Entry, Transcript


def transcripts(run: StoredRun, trials: Sequence[StoredTrial], options: Options) -> Iterator[Transcript]:
    """Yield the transcript of each of these trials, in order."""
    presenters = [_Presenter(run, scored) for scored in score(run, trials, options.acceptance)]
    places = {row: (each, at) for each in presenters for at, row in enumerate(each.scored.rows.tolist())}
    for row, trial in enumerate(trials):
        presenter, at = places[row]
        yield presenter.transcript(trial, at)


class _Presenter:
    """Writes the transcripts of one game. It describes each distinct deal once."""

    def __init__(self, run: StoredRun, scored: ScoredTrials) -> None:
        self.run, self.scored = run, scored
        self.names = {key: party.name for key, party in scored.game.parties.items()}
        self.outcomes = outcome_names(scored)
        self.describe_deal, self.describe_agents = cache(self._describe_deal), cache(self._describe_agents)

    def transcript(self, trial: StoredTrial, at: int) -> Transcript:
        """`at` is the trial's position among this game's trials."""
        record = self.scored.records[at]
        entries = list(self._entries(record, self.run.texts(trial.id)))
        return Transcript(trial.id, self.outcomes[at] or trial.status, entries, self._facts(trial, record))

    def _entries(self, record: Record, texts: Texts) -> Iterator[Entry]:
        flags, final_turn = record.flags, record.ending.turn if record.ending else None
        for turn, (speaker, deal) in enumerate(zip(record.speakers, record.deals, strict=True)):
            notes = {name: text for name, column in texts.items() if turn < len(column) and (text := column[turn])}
            headline, marks = self.describe_deal(deal, turn == final_turn)
            yield Entry(self.names[speaker], notes.pop(PUBLIC, ""), notes, headline, marks, flags.get(turn, ()), turn)

    def _describe_deal(self, codes: str | None, final: bool) -> tuple[str, list[tuple[str, bool]]]:
        game = self.scored.game
        return describe_deal(game, game.agenda.parse(codes) if codes else None, final, self.scored.acceptance)

    def _describe_agents(self, setup: str) -> str:
        agents = seat_agents(self.run, setup)
        seats = {agent: [self.names[p] for p in agents if agents[p] == agent] for agent in agents.values()}
        return "; ".join(
            f"{agent} [{agent_types([agent])}] for {listing(names) if len(seats) > 1 else 'all parties'}"
            for agent, names in seats.items()
        )

    def _facts(self, trial: StoredTrial, record: Record) -> dict[str, str]:
        personas = [
            f"{self.names[party]}: " + ", ".join(f"{trait} {level:.3g}" for trait, level in own["targets"].items())
            for party, own in record.personas.items()
            if own.get("targets")
        ]
        log, original = record.log_origin, record.original(len(self.scored.parties))
        facts = {
            "Game": self.scored.game.title,
            "Agents": self.describe_agents(trial.setup),
            "Personas": "; ".join(personas),
            "Handed over": "; ".join(f"{self.names[party]} to {agent}" for party, agent in record.handed_to.items()),
            "Source": log.source if log else "",
            "Continues": original.trial if original else "",
            "Acceptance": "strict" if self.scored.acceptance == "strict" else "",
        }
        return {name: fact for name, fact in facts.items() if fact}
