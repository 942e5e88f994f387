import asyncio
import itertools
from collections import Counter

import pytest

from harborco.llm import batches
from harborco.llm.faults import Halt, PermanentFault
from harborco.llm.messages import Reply
from tests.fake_server import DROP, FakeServer, completion, error, prompt_of
from tests.llm.asking import Ledger, ask_all, client_for, request

PRICE = {"input": 0, "output": 1e6}
REQUESTS = [request(str(number), max_tokens=10) for number in range(7)]
TEXTS = [f"Reply {number}" for number in range(7)]


def echo(body):
    return completion(f"Reply {prompt_of(body)}", usage={"completion_tokens": 2})


def sizes(server):
    return [len(server.files[batch["input_file_id"]].splitlines()) for batch in server.batches.values()]


def in_batches(server, **options):
    return ask_all(client_for(server, batch=True, price=PRICE, **options), REQUESTS)


def test_unordered_results_reach_their_calls_at_half_price_after_one_direct_call(server):
    server.respond = echo
    replies = in_batches(server)
    assert [reply.text for reply in replies] == TEXTS
    assert [reply.usage.cost for reply in replies] == [2] + [1] * 6
    assert sizes(server) == [6]


def test_only_the_expired_and_failed_calls_are_submitted_again(server):
    faults = {"1": error(500), "2": error(400, code="content_filter")}
    server.respond = lambda body: faults.pop(prompt_of(body), None) or echo(body)
    server.settle = lambda batch, lines: ("expired", lines[:4]) if len(lines) == 6 else ("completed", lines)
    assert list(map(type, in_batches(server))) == [Reply, Reply, PermanentFault, *[Reply] * 4]
    assert sizes(server) == [6, 3]


def test_a_batch_is_split_to_fit_the_services_limits(server, monkeypatch):
    def settle(batch, lines):
        batch["errors"] = {"data": [{"code": "token_limit_exceeded"}] * (len(lines) > 2)}
        return ("failed", []) if len(lines) > 2 else ("completed", lines)

    monkeypatch.setattr(batches, "MOST_REQUESTS", 4)
    server.respond, server.settle = echo, settle
    assert [reply.text for reply in in_batches(server)] == TEXTS
    assert sizes(server) == [4, 2, 2, 2]


def test_a_cancelled_batch_gives_what_it_has_and_stops_the_run(server):
    server.settle = lambda batch, lines: ("cancelled", lines[:2])
    assert list(map(type, in_batches(server))) == [Reply] * 3 + [Halt] * 4
    assert sizes(server) == [6]


def test_a_batch_whose_confirmation_is_lost_is_found_and_not_created_again(server):
    def lose_confirmation(sent):
        if (sent.method, sent.path) == ("POST", "/v1/batches"):
            for name, file in [("ours", "file-0"), *((f"other-{n}", "file-x") for n in range(5))]:
                server.batches[name] = {"id": name, "input_file_id": file, "status": "validating"}
            return DROP
        return None

    server.respond, server.intercept = echo, lose_confirmation
    assert [reply.text for reply in in_batches(server)] == TEXTS
    assert len(server.batches) == 6


def test_the_budget_holds_what_is_submitted_across_a_restart(server):
    ledger = Ledger()
    client = client_for(server, ledger=ledger, batch=True, price=PRICE, budget=20)
    server.respond, server.settle = echo, lambda batch, lines: client.halt("exit") or ("in_progress", [])
    ask_all(client, REQUESTS)
    assert sizes(server) == [3]
    assert client_for(server, ledger=ledger, price=PRICE).budget.in_earlier_batches == 15


@pytest.mark.parametrize("batch_again", [True, False])
def test_a_crash_at_any_step_pays_for_no_call_twice(batch_again):
    async def play(client, ledger):
        async def call(ticket, asked):
            if ticket not in ledger.journal:
                ledger.journal[ticket] = await client.ask(asked, ticket)

        async with client:
            await asyncio.gather(*(call(str(n), each) for n, each in enumerate(REQUESTS)), return_exceptions=True)

    for last_step in range(1, 7):
        with FakeServer() as server:
            ledger, survivor, steps = Ledger(), Ledger(), itertools.count()
            client = client_for(server, ledger=ledger, batch=True, price=PRICE)

            def crash(_, ledger=ledger, survivor=survivor, steps=steps, client=client, last_step=last_step):
                if next(steps) == last_step:  # the request still gets through, and its answer reaches no disk
                    survivor.memos, survivor.journal = dict(ledger.memos), dict(ledger.journal)
                    client.halt("crash")

            server.respond, server.intercept = echo, crash
            asyncio.run(play(client, ledger))
            assert client.halted or last_step == 6
            survivor = survivor if client.halted else ledger
            asyncio.run(play(client_for(server, ledger=survivor, batch=batch_again, price=PRICE), survivor))
        assert [survivor.journal[str(n)].text for n in range(7)] == TEXTS
        assert set(Counter(map(prompt_of, server.requests)).values()) == {1}
        assert len(server.batches) <= 1
