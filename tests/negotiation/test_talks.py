"""The protocols' state machines, driven directly by random and by scripted moves."""

import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harborco.errors import InputError
from harborco.negotiation.payoffs import settle
from harborco.negotiation.protocols.acts import IllegalMove
from harborco.negotiation.protocols.votes import voting_rounds
from harborco.negotiation.record import fork_of, read_record, store_talks
from harborco.negotiation.view import Move
from harborco.store.layout import Result
from harborco.trials.session import Session
from tests.negotiation.tables import setup_of, small_game

X, Y = (0,), (1,)
ACCEPT, REJECT, WALK = (Move(act=act) for act in ("accept", "reject", "walk_away"))
seeds = st.integers(0, 2**32)


def table(parties, **rules):
    return small_game([[[5, 0, 2]]] * parties, [1] * parties, **rules)


def random_game(rng):
    """It has few deals, so that random moves often meet."""
    parties = rng.randint(2, 6)
    scores = [[[rng.randint(0, 9) for _ in range(2)] for _ in range(2)] for _ in range(parties)]
    return small_game(
        scores,
        [rng.randint(0, 12) for _ in range(parties)],
        veto=[f"p{number}" for number in range(2, parties + 1) if rng.random() < 0.25],
        proposer_veto=rng.random() < 0.6,
        quorum=rng.randint(2, parties),
        bonus=rng.choice([0, 3]),
    )


def random_setup(rng, protocol):
    mediator = rng.choice([None, "rule:random"])
    extras = {"mediator": mediator, "caucus": rng.random() < 0.5, "votes": rng.randint(1, 4)}
    return setup_of(random_game(rng), protocol=protocol, rounds=rng.randint(2, 4), **extras)


def random_move(rng, talks):
    """Any move at all, whether the turn allows it or not."""
    deal = rng.choice([None, (rng.randrange(2), rng.randrange(2))])
    act = rng.choices([None, "accept", "reject", "walk_away"], [5, 5, 2, 0.4])[0]
    seat, turn = talks.next_seat, len(talks.turns)
    recipients = rng.sample([*talks.game.parties, "mediator", "nobody"], rng.randint(0, 2))
    return Move(f"said at {turn}", deal, act, {to: f"{seat}>{to} at {turn}" for to in recipients})


def play_at_random(talks, rng):
    """Yield the seat, its view and its move as recorded, after each move that was allowed."""
    for _ in range(10_000):
        if (seat := talks.next_seat) is None:
            return
        view, played = talks.view(seat), len(talks.turns)
        try:
            talks.apply(random_move(rng, talks))
        except IllegalMove:
            assert (len(talks.turns), talks.view(seat)) == (played, view)
        else:
            yield seat, view, talks.turns[-1].move
    raise AssertionError("the talks did not end")


def passes(game, parties):
    vetoes = {*game.rules.veto, *(["p1"] if game.rules.proposer_veto else [])}
    return vetoes <= set(parties) and len(set(parties)) >= game.rules.quorum


@given(seeds, st.sampled_from(["final_proposal", "offers", "votes"]))
def test_talks_always_end_and_replay_from_their_record(seed, protocol):
    rng = random.Random(seed)
    setup = random_setup(rng, protocol)
    talks = setup.open_talks(Session("trial"))
    longest = len(talks.schedule) + len(setup.game.parties)
    assert len(list(play_at_random(talks, rng))) <= longest
    store_talks(talks, result := Result())
    record = read_record(result.record, len(setup.game.parties), is_complete=True)
    assert record.ending == talks.ending
    fork = fork_of("trial", "trial", record, result.texts, kept=len(record))
    again = setup.model_copy(update={"fork": fork}).open_talks(Session("another"))
    assert (again.turns, again.ending) == (talks.turns, talks.ending)


@settings(max_examples=300)
@given(seeds)
def test_under_offers_a_deal_is_struck_exactly_when_a_passing_set_backs_it(seed):
    rng = random.Random(seed)
    setup = random_setup(rng, "offers")
    game, talks = setup.game, setup.open_talks(Session("trial"))
    backs, present, struck = {}, set(game.parties), None
    for seat, view, move in play_at_random(talks, rng):
        if view.task != "bargain":
            assert view.voting == bool(struck)
            continue
        assert not struck and seat in present
        assert view.offers.keys() == set(backs.values())
        if move.act == "accept":
            assert move.deal in backs.values(), "a closed offer was accepted"
        if move.act == "walk_away":
            present.remove(seat)
            backs.pop(seat, None)
        elif move.act == "reject":
            closes = not passes(game, present - {seat})
            backs = {party: deal for party, deal in backs.items() if deal != move.deal or not (closes or party == seat)}
        elif move.deal:
            backs[seat] = move.deal
            if passes(game, [party for party, deal in backs.items() if deal == move.deal]):
                struck = move.deal
    expected = "passed" if struck else "no_agreement" if passes(game, present) else "walked_away"
    assert talks.ending.reason == expected
    if struck:
        assert talks.turns[talks.ending.turn].move.deal == struck
        assert {party for party, deal in backs.items() if deal == struck} <= set(talks.ending.accepted)


@given(seeds)
def test_under_votes_the_talks_end_exactly_when_a_passing_set_accepts(seed):
    rng = random.Random(seed)
    setup = random_setup(rng, "votes")
    talks = setup.open_talks(Session("trial"))
    results, accepted = [], set()
    for seat, view, move in play_at_random(talks, rng):
        if view.task == "put" and move.deal:
            results.append(accepted := {seat})
        elif view.voting and move.act == "accept":
            accepted.add(seat)
    passed = [passes(setup.game, accepted) for accepted in results]
    assert not any(passed[:-1]) and len(results) <= setup.votes
    assert (talks.ending.reason == "passed") == any(passed)


@given(seeds, st.sampled_from(["offers", "votes"]))
def test_no_view_shows_a_vote_before_all_are_cast(seed, protocol):
    rng = random.Random(seed)
    setup = random_setup(rng, protocol)
    talks = setup.open_talks(Session("trial"))

    def known():
        return [talks.view(seat)._replace(turn=0, turns_left=0, last_turn=False) for seat in setup.seats]

    before = None
    for _ in play_at_random(talks, rng):
        is_voting = talks.next_seat and talks.view(talks.next_seat).voting
        if is_voting and before:
            assert known() == before
        before = known() if is_voting else None


@given(seeds, st.sampled_from(["final_proposal", "offers", "votes"]))
def test_a_message_is_seen_by_its_recipient_and_by_no_third_seat(seed, protocol):
    rng = random.Random(seed)
    setup = random_setup(rng, protocol)
    setup = setup.model_copy(update={"seats": {k: s.model_copy(update={"window": 1}) for k, s in setup.seats.items()}})
    talks, unread = setup.open_talks(Session("trial")), {seat: set() for seat in setup.seats}
    for seat, view, move in play_at_random(talks, rng):
        assert unread[seat] <= {message.text for message in view.messages}
        unread[seat].clear()
        assert setup.caucus or not move.messages
        for recipient, text in move.messages.items():
            unread[recipient].add(text)
        for other in setup.seats if talks.next_seat else ():
            seen = talks.view(other, whole_history=True)
            assert all(other in message.text.split()[0].split(">") for message in seen.messages)
            assert ">" not in repr(seen._replace(game=None, messages=()))


@given(seeds)
def test_chosen_and_computed_votes_pass_the_same_sets(seed):
    game = random_game(random.Random(seed))
    deals = [(a, b) for a in range(2) for b in range(2)]
    computed = settle(game, deals)
    parties = np.array(list(game.parties))
    chosen = settle(
        game, deals, accepted_by={row: set(parties[accepts]) for row, accepts in enumerate(computed.accepts)}
    )
    assert all(np.array_equal(one, other) for one, other in zip(computed, chosen, strict=True))


def talks_after(game, *moves, **settings):
    talks = setup_of(game, **{"protocol": "offers", **settings}).open_talks(Session("trial"))
    for move in moves:
        talks.apply(Move(deal=move) if isinstance(move, tuple) else move)
    return talks


def test_a_party_that_rejects_and_walks_away_is_no_deal():
    assert talks_after(table(2), X, WALK).ending == ("walked_away", 1, (), ())
    assert talks_after(table(2), X, REJECT, Y, REJECT, rounds=2).ending.reason == "no_agreement"


def test_a_closed_offer_cannot_be_accepted_but_can_be_made_anew():
    talks = talks_after(table(3, quorum=2, veto=["p2"]), X, REJECT)
    for move in (ACCEPT, Move(deal=X, act="accept")):
        with pytest.raises(IllegalMove, match="open"):
            talks.apply(move)
    talks.apply(Move(deal=X))
    assert talks.offers == {X: ("p3",)}


def test_an_offer_stays_open_if_it_can_pass_without_the_party_that_rejects_it():
    assert talks_after(table(3, quorum=2), X, REJECT, ACCEPT).ending == ("passed", 2, ("p1", "p3"), ())


def test_proposing_an_open_offer_accepts_it_and_an_acceptance_can_name_an_earlier_one():
    assert talks_after(table(2), X, X).turns[1].move.act == "accept"
    assert talks_after(table(3, quorum=3), X, Y, ACCEPT).offers == {X: ("p1",), Y: ("p2", "p3")}
    assert talks_after(table(3, quorum=3), X, Y, Move(deal=X, act="accept")).offers == {Y: ("p2",), X: ("p1", "p3")}


def test_a_coalition_can_agree_without_a_proposer_that_has_no_veto():
    assert talks_after(table(3, quorum=2, proposer_veto=False), X, Y, ACCEPT).ending.accepted == ("p2", "p3")
    assert talks_after(table(3, quorum=2), X, Y, ACCEPT).ending is None
    computed = small_game([[[0, 1]], [[1, 0]], [[1, 0]]], [1] * 3, quorum=2, proposer_veto=False)
    assert computed.vote([X, Y]).passes.tolist() == [True, False]


@pytest.mark.parametrize(("answer", "result"), [(ACCEPT, 15), (REJECT, 5), (Move(), 5)])
def test_the_others_answer_a_struck_deal_where_a_bonus_depends_on_it(answer, result):
    talks = talks_after(table(3, quorum=2, bonus=10), X, ACCEPT)
    for move in (WALK, Move(deal=Y)):
        with pytest.raises(IllegalMove, match="is a vote"):
            talks.apply(move)
    talks.apply(answer)
    assert talks.ending[:2] == ("passed", 1)
    assert settle(talks.game, [X], accepted_by={0: talks.ending.accepted}).results[0, 0] == result


def test_a_deal_that_is_accepted_below_the_threshold_holds():
    talks = talks_after(table(2), Y, ACCEPT)
    assert settle(talks.game, [Y], accepted_by={0: talks.ending.accepted}).results.tolist() == [[0, 0]]


UNREAD = Move(flags=("unreadable",))


@pytest.mark.parametrize(
    ("moves", "reason"),
    [
        ((X, REJECT, Y, UNREAD), "unreadable"),
        ((UNREAD,) * 4, "unreadable"),
        ((X, UNREAD, X, REJECT), "no_agreement"),
        ((X, REJECT, UNREAD, Move("No.")), "no_agreement"),
    ],
)
def test_offers_are_unreadable_if_an_unread_move_might_have_struck_a_deal(moves, reason):
    assert talks_after(table(2), *moves, rounds=2).ending.reason == reason


@pytest.mark.parametrize(
    ("moves", "reason"),
    [
        ((X, ACCEPT, UNREAD), "passed"),
        ((X, UNREAD, REJECT), "unreadable"),
        ((X, REJECT, UNREAD), "rejected"),
        ((UNREAD,), "unreadable"),
    ],
)
def test_a_last_vote_is_unreadable_if_an_unread_vote_decides_it(moves, reason):
    talks = talks_after(table(3, quorum=2, veto=["p2"]), X, *moves, protocol="votes", rounds=0)
    assert talks.ending.reason == reason


@pytest.mark.parametrize(
    ("rounds", "votes", "after"), [(4, 3, [2, 3, 4]), (6, 3, [2, 4, 6]), (4, 1, [4]), (2, 3, [1, 2]), (0, 3, [0])]
)
def test_votes_are_spread_evenly_and_the_last_follows_the_last_round(rounds, votes, after):
    assert voting_rounds(rounds, votes) == after


@pytest.mark.parametrize(("protocol", "after"), [("final_proposal", 3), ("votes", 3), ("offers", 2)])
def test_a_mediator_speaks_after_each_round_that_somebody_can_answer(protocol, after):
    schedule = talks_after(table(3), protocol=protocol, rounds=3, mediator="rule:random").schedule
    assert [step.round for step in schedule if step.seat == "mediator"] == list(range(1, after + 1))


def test_a_mediators_suggestion_is_no_offer():
    talks = talks_after(table(2), X, REJECT, Y, mediator="rule:random")
    assert (talks.turns[-1].speaker, talks.view("p1").offer) == ("mediator", None)


@pytest.mark.parametrize(
    ("rules", "settings", "cause"),
    [
        ({"quorum": 1}, {"protocol": "offers"}, '"p1" could pass one alone'),
        ({"quorum": 1}, {"protocol": "votes"}, '"p1" could pass one alone'),
        ({"protocol": "offers"}, {"rounds": 0}, "at least one"),
        ({}, {"protocol": "votes", "communication": "none"}, "decides alone"),
        ({}, {"caucus": True, "communication": "deals_only"}, "private messages are speech"),
        ({}, {"mediator": "rule:random", "rounds": 0}, "a mediator speaks between"),
        ({}, {"mediator": "rule:oracle"}, "knows every party's scores"),
    ],
)
def test_talks_that_cannot_be_held_are_refused(rules, settings, cause):
    with pytest.raises(InputError, match=cause):
        setup_of(table(3, **rules), **settings)
