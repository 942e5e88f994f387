"""What calls cost: at the user's price, or else at the list price that `genai-prices` ships. Nothing is fetched."""

import time
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from harborco.llm.connection import Connection, Price
from harborco.llm.messages import Request, Usage
from harborco.llm.services import model_of, service_of

if TYPE_CHECKING:
    from genai_prices.types import PriceCalculation

_FREE = Price(input=0, output=0)
_TEMPLATE_TOKENS = 100
"""Room for what a chat template adds to each message."""
_STEP = 500
"""Tokens. A list price is slow to work out, so worst cases are rounded up to this and remembered."""


def price_of(agent: str, connection: Connection) -> Price | None:
    """The price of short prompts today. `cost` also knows tiers, cache writes and batches."""
    if given := _given_price(agent, connection):
        return given
    if _listed(agent) is None:
        return None
    units = Usage(input_tokens=1000), Usage(output_tokens=1000), Usage(input_tokens=1000, cached_tokens=1000)
    fresh, output, cached = (round(1000 * (cost(agent, connection, unit) or 0), 9) for unit in units)
    return Price(input=fresh, output=output, cached=cached)


def cost(
    agent: str, connection: Connection, usage: Usage, batch: bool = False, *, cache_writes: int = 0, tier: object = None
) -> float | None:
    """Dollars, or None if the price is unknown. `tier` is the `service_tier` that was asked for."""
    if price := _given_price(agent, connection):
        cached = usage.cached_tokens * (price.input if price.cached is None else price.cached)
        total = (usage.input_tokens - usage.cached_tokens) * price.input + cached + usage.output_tokens * price.output
        return total / 1e6 / (2 if batch else 1)
    return _list_cost(agent, usage, batch, cache_writes, tier)


def _list_cost(agent: str, usage: Usage, batch: bool, cache_writes: int, tier: object) -> float | None:
    if (listed := _listed(agent)) is None:
        return None
    import genai_prices

    tokens = genai_prices.Usage(
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        cache_read_tokens=usage.cached_tokens,
        cache_write_tokens=cache_writes,
    )
    context = {"processing": "batch"} if batch else {"service_tier": str(tier)} if tier else None
    return float(listed.model.calc_price(tokens, listed.provider, price_context=context).total_price)


def worst_cost(request: Request, connection: Connection, batch: bool = False, earlier_replies: float = 0) -> float:
    """The most that a call can cost: a token for every byte, all written to the cache, and a reply up to the cap."""
    model = request.model
    prompt = sum(len(message.content.encode()) + _TEMPLATE_TOKENS for message in request.messages)
    prompt += len(str(request.schema or "")) + len(str(model.parameters)) + int(earlier_replies * model.max_tokens)
    if _given_price(model.agent, connection):
        return cost(model.agent, connection, Usage(prompt, model.max_tokens), batch) or 0
    usage, tier = Usage(prompt + -prompt % _STEP, model.max_tokens), str(model.parameters.get("service_tier") or "")
    return _worst_list_cost(model.agent, usage, batch, tier, minute=time.time() // 60)


@lru_cache(4096)
def _worst_list_cost(agent: str, usage: Usage, batch: bool, tier: str, minute: float) -> float:
    """`minute` keeps it fresh, since some prices follow the time of day."""
    return max(_list_cost(agent, usage, batch, writes, tier) or 0 for writes in (0, usage.input_tokens))


def _given_price(agent: str, connection: Connection) -> Price | None:
    is_free = service_of(agent).free or "moderation-" in agent
    return connection.price or (_FREE if is_free else None)


@cache
def _listed(agent: str) -> "PriceCalculation | None":
    if (price_list := service_of(agent).price_list) is None:
        return None
    import genai_prices

    try:
        tokens = genai_prices.Usage(input_tokens=1000, output_tokens=1000)
        listed = genai_prices.calc_price(tokens, model_of(agent), provider_id=price_list)
    except LookupError:
        return None
    # The list holds some models without a price, and those are not free.
    return listed if listed.total_price or agent.endswith(":free") else None
