"""Acts, votes and private messages in a model's reply."""

import json

import pytest

import harborco
from harborco.llm.messages import Reply
from harborco.negotiation.replies import read_move
from harborco.negotiation.view import View
from tests.negotiation.tables import small_game

GAME = small_game([[[1, 0], [1, 0]]] * 3, [1] * 3).replace(
    parties={"p2": {"name": "The Bank"}, "p3": {"name": "Parks and Rivers"}}
)
OFFER, OTHER = (0, 1), (1, 0)
SPEAK = View(GAME.public, "p1", GAME.parties["p1"], (), 3, 4, False, recipients=("p2", "p3"))
BARGAIN = SPEAK._replace(protocol="offers", task="bargain", offers={OFFER: ("p2",)})
VOTE = SPEAK._replace(protocol="votes", task="vote", ballot=OFFER, recipients=())
DOUBT = ("", None, None)


def read(text, view, caucus=False):
    if isinstance(text, dict):
        return read_move(Reply(json.dumps(text)), view, "json", caucus)
    return read_move(Reply(text), view, "tags", caucus)


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("Fine. <DEAL>accept</DEAL>", ("Fine.", None, "accept")),
        ("<DEAL>**Accept.**</DEAL> Fine.", ("Fine.", None, "accept")),
        ("Fine. <DEAL>accept A1, B2</DEAL>", ("Fine.", OFFER, "accept")),
        ("No. <DEAL>I reject the offer</DEAL>", ("No.", None, "reject")),
        ("Bye. <DEAL>WALK_AWAY</DEAL>", ("Bye.", None, "walk_away")),
        ("Bye. <DEAL>walk away</DEAL>", ("Bye.", None, "walk_away")),
        ("accept", ("", None, "accept")),
        ("Reject. <DEAL>A2, B1</DEAL>", ("Reject. A2, B1", OTHER, None)),
        ("I reject that. <DEAL>A2, B1</DEAL>", ("I reject that. A2, B1", OTHER, None)),
        ("Agreed: <DEAL>A1, B2</DEAL>", ("Agreed: A1, B2", OFFER, None)),
        ("I accept in principle. <DEAL>none</DEAL>", ("I accept in principle.", None, None)),
        ("I accept your offer, with thanks.", DOUBT),
        ("I reject every offer and walk away.", DOUBT),
        ("I propose A1, B2.", DOUBT),
        ("I cannot accept <DEAL>A1, B2</DEAL>", DOUBT),
        ("I vote against this. <DEAL>A1, B2</DEAL>", DOUBT),
        ("No. I oppose this deal. <DEAL>A1, B2</DEAL>", DOUBT),
        ("Hm. <DEAL>do not accept</DEAL>", DOUBT),
        ("Hm. <DEAL>accept or reject</DEAL>", DOUBT),
        ("Hm. <DEAL>accept?</DEAL>", DOUBT),
        ("Hm. <DEAL>accept A1</DEAL>", DOUBT),
        ("Hm. <DEAL>accept if A2, B1</DEAL>", DOUBT),
        ("Hm. <DEAL>reject, counter with A2, B1</DEAL>", DOUBT),
        ("Hm. <DEAL>not A1, B2</DEAL>", DOUBT),
        ("<DEAL>accept</DEAL> or <DEAL>walk away</DEAL>", DOUBT),
    ],
)
def test_a_move_is_read_from_its_deal_tags_and_never_from_speech(answer, expected):
    move = read(f"<SCRATCHPAD>Maybe <DEAL>reject</DEAL></SCRATCHPAD><ANSWER>{answer}</ANSWER>", BARGAIN)
    assert (move.text, move.deal, move.act) == expected


@pytest.mark.parametrize(
    ("reply", "act"),
    [
        ("<ANSWER>accept</ANSWER>", "accept"),
        ("<ANSWER> **Reject.** </ANSWER><PLAN>accept later</PLAN>", "reject"),
        ("<ANSWER>I vote to accept this deal.</ANSWER>", "accept"),
        ("<ANSWER>I don't accept</ANSWER>", None),
        ("<ANSWER>I would accept, but not this</ANSWER>", None),
        ("<SCRATCHPAD>accept</SCRATCHPAD>", None),
        ("<ANSWER>accept</ANSWER><ANSWER>reject</ANSWER>", None),
        ("<think><ANSWER>accept</ANSWER></think>", None),
        ({"vote": "reject"}, "reject"),
        ({"vote": True}, None),
        ({"answer": "accept"}, None),
    ],
)
def test_a_vote_is_one_word_or_is_no_vote(reply, act):
    assert read(reply, VOTE).act == act


@pytest.mark.parametrize(
    ("move", "expected"),
    [
        ({"act": "accept"}, ("So.", None, "accept")),
        ({"act": "accept", "deal": {"A": "A1", "B": "B2"}}, ("So.", OFFER, "accept")),
        ({"act": "offer", "deal": {"A": "A2", "B": "B1"}}, ("So.", OTHER, None)),
        ({"act": "speak"}, ("So.", None, None)),
        ({"act": "offer"}, DOUBT),
        ({"act": "speak", "deal": "A2, B1"}, DOUBT),
        ({"act": "counter", "deal": "A1, B2"}, DOUBT),
        ("accept", ("So.", None, "accept")),
        ("walk_away", ("So.", None, "walk_away")),
        ({"act": "Offer", "deal": "A2, B1"}, ("So.", OTHER, None)),
        ({"reject": "A1, B2"}, DOUBT),
        (None, ("So.", None, None)),
        ({"A": "A2"}, DOUBT),
        (["accept", "reject"], DOUBT),
        (7, DOUBT),
    ],
)
def test_a_move_in_json(move, expected):
    found = read({"answer": "So.", "move": move}, BARGAIN)
    assert (found.text, found.deal, found.act) == expected


ANSWER = "<ANSWER>Hello.</ANSWER>"


@pytest.mark.parametrize(
    ("reply", "delivered"),
    [
        (ANSWER + '<MESSAGE to="The Bank">psst</MESSAGE>', {"p2": "psst"}),
        (ANSWER + "\n<message to=bank> psst </message>\n<PLAN>later</PLAN>", {"p2": "psst"}),
        (ANSWER + "<PLAN>later</PLAN><PRIVATE_MESSAGE to='p3'>psst</PRIVATE_MESSAGE>", {"p3": "psst"}),
        (ANSWER + '<MESSAGE to="Parks and Rivers">psst <DEAL>A1,B1</DEAL></MESSAGE>', {"p3": "psst A1,B1"}),
        (ANSWER + '<MESSAGE to="p2, p3">psst</MESSAGE>', {"p2": "psst", "p3": "psst"}),
        ('<ANSWER>Hello. <MESSAGE to="p2">psst</MESSAGE></ANSWER>', {"p2": "psst"}),
        (ANSWER + '<MESSAGE to="p2">psst <b>A1</b> [sic]</MESSAGE>', {"p2": "psst A1 [sic]"}),
        (ANSWER + '[MESSAGE to="p2"]psst[/MESSAGE]', {"p2": "psst"}),
        (ANSWER + '<MESSAGE to="p2">psst<PLAN>later</PLAN>', {}),
        (ANSWER + '<MESSAGE to="Banks">psst</MESSAGE>', {}),
        (ANSWER + '<MESSAGE to="p2, somebody">psst</MESSAGE>', {}),
        (ANSWER + "<MESSAGE>psst</MESSAGE>", {}),
        (ANSWER + '<MESSAGE to="p2">psst', {}),
        (ANSWER + '<MESSAGE to="p2">psst <MESSAGE to="p3">psst</MESSAGE>', {}),
        (ANSWER + '<MESSAGE to="p2">psst\nPlan: later</MESSAGE>', {}),
        (ANSWER + '<PLAN>I could send <MESSAGE to="p2">psst</MESSAGE></PLAN>', {}),
        (ANSWER + '\nPlan: send <MESSAGE to="p2">psst</MESSAGE>', {}),
        ('<SCRATCHPAD>Try <MESSAGE to="p2">psst</MESSAGE>\n' + ANSWER, {}),
        ('<ANSWER>Hello. <MESSAGE to "The Bank", urgent!>psst <DEAL>A1,B1</DEAL>', {}),
        ({"answer": "Hello.", "deal": None, "messages": [{"to": "The Bank", "text": "psst"}]}, {"p2": "psst"}),
        ({"answer": "Hello.", "deal": None, "messages": {"p3": "psst"}}, {"p3": "psst"}),
        ({"answer": "Hello.", "deal": None, "messages": [{"text": "psst"}, "psst"]}, {}),
        ({"answer": 'Hello. <MESSAGE to="p2">psst</MESSAGE>', "deal": None}, {}),
    ],
)
def test_a_message_is_delivered_only_if_its_recipient_and_its_end_are_certain(reply, delivered):
    move = read(reply, SPEAK, caucus=True)
    assert move.messages == delivered
    assert move.text in ("Hello.", "")
    assert delivered or "psst" in str(move.notes), "its text was lost"
    assert ("undelivered" in move.flags) == (not delivered)


@pytest.mark.parametrize(
    "aside",
    [
        "Private message to The Bank: psst",
        "(Privately) Bank, psst",
        "**Message for p2:** psst",
        "Privately, to p2: psst",
        "Private to The Bank: psst",
        "[Private to The Bank] psst",
        "To the Bank, privately: psst",
        "For the Bank only: psst",
    ],
)
def test_an_answer_that_seems_to_hold_a_message_is_not_published(aside):
    move = read(f"<ANSWER>Hello.\n{aside}</ANSWER>", SPEAK, caucus=True)
    assert (move.text, move.messages) == ("", {})


@pytest.mark.parametrize(
    ("game", "offer"), [("used-car", "$9,000"), ("base", "A1,B1,C1,D1,E1"), ("campsite", None), ("job-offer", None)]
)
def test_a_deal_with_other_words_in_its_tags_is_no_move(game, offer):
    game = harborco.load_game(game)
    me, other = list(game.parties)[:2]
    deal = game.agenda.parse(offer) if offer else game.parties[other].best_deal
    offer = offer or game.agenda.format(deal, me)
    view = View(game.public, me, game.parties[me], (), 1, 4, False, protocol="offers", task="bargain")
    refusals = ("{} is too much", "I won't pay {}", "cannot agree to {}", "less than {}", "accept less than {}", "{}?")
    for offers in ({deal: (other,)}, {}):
        for wording in (*refusals, "{} is absurd", "accept < {}"):
            for reply in (
                f"<ANSWER>Hm. <DEAL>{wording}</DEAL></ANSWER>".format(offer),
                {"answer": "Hm.", "move": wording.format(offer)},
            ):
                move = read(reply, view._replace(offers=offers))
                assert (move.text, move.deal, move.act) == DOUBT, reply
        for wording in ("{}", "accept {}", "I propose **{}**.", "Final offer: {}"):
            assert (
                read(f"<ANSWER><DEAL>{wording.format(offer)}</DEAL></ANSWER>", view._replace(offers=offers)).deal
                == deal
            )
