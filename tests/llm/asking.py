"""Helpers that ask the fake server through a real client, with a ledger in memory in place of a run folder."""

import asyncio
import copy

from harborco.errors import HarborcoError
from harborco.llm.client import Client
from harborco.llm.connection import Connection
from harborco.llm.messages import Message, Model, Request

AGENT = "compatible:fake"


class Ledger:
    def __init__(self):
        self.charges, self.memos, self.journal = [], {}, {}

    def spent(self):
        usages = [*self.charges, *(reply.usage for reply in self.journal.values())]
        return sum(usage.cost or 0 for usage in usages)

    def unpriced(self):
        return []

    def served_model(self, agent):
        return None

    def charge(self, agent, reason, usage):
        self.charges.append(usage)

    def remember(self, key, content):
        self.memos[key] = copy.deepcopy(content)

    def recall(self, key):
        return copy.deepcopy(self.memos.get(key))


def request(text="Hello", agent=AGENT, schema=None, **settings):
    return Request(Model(agent=agent, **settings), (Message("user", text),), schema)


def client_for(server, agent=AGENT, ledger=None, concurrency=8, budget=None, batch=False, **connection):
    connection = Connection.model_validate({"base_url": server.url, "retry_wait": 0.001} | connection)
    return Client({agent: connection}, ledger or Ledger(), concurrency=concurrency, budget=budget, batch=batch)


def ask_all(client, requests):
    """Make all requests at once, and return each one's reply or fault."""

    async def one(each, ticket):
        try:
            return await client.ask(each, ticket)
        except HarborcoError as fault:
            return fault

    async def everything():
        async with client:
            return await asyncio.gather(*(one(each, str(number)) for number, each in enumerate(requests)))

    return asyncio.run(everything())


def ask(server, asked=None, **options):
    asked = asked or request()
    return ask_all(client_for(server, asked.model.agent, **options), [asked])[0]
