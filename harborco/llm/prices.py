"""What calls cost: at the user's price, or else at the list price that `genai-prices` ships. Nothing is fetched."""

import time
from datetime import UTC, datetime
from decimal import Decimal
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from harborco.llm.connection import Connection, Price
from harborco.llm.messages import Request, Usage
from harborco.llm.services import model_of, service_of

if TYPE_CHECKING:
    from genai_prices.types import PriceCalculation

_FREE = Price(input=0, output=0)
_TEMPLATE_TOKENS = 100
"""A chat template is taken to add at most this many tokens to each message."""
_TOOL_PROMPT_TOKENS = 1000
"""A service is taken to add at most this many tokens of its own instructions on how to call tools."""
_STEP = 500
"""A list price is slow to work out, so it is looked up once for all prompts in a range of this many tokens."""


class _Terms(NamedTuple):
    """Everything but the token counts that a list price depends on."""

    agent: str
    batch: bool
    service_tier: str
    minute: int
    """Minutes since 1970. Some prices follow the time of day, so none is remembered for longer than a minute."""


class _Rates(NamedTuple):
    """The dollars that a call costs in itself, and those that each token adds."""

    call: Decimal
    input: Decimal
    output: Decimal
    cache_read: Decimal
    """This and `cache_write` come on top of `input`. A discount is negative."""
    cache_write: Decimal


def price_of(agent: str, connection: Connection) -> Price | None:
    """Return today's price for short prompts, or None if it is unknown. Use `cost` for the bill of a call."""
    if given := _given_price(agent, connection):
        return given
    if _list_entry(agent) is None:
        return None

    def per_million(thousand_tokens: Usage) -> float:
        return round(1000 * (cost(agent, connection, thousand_tokens) or 0), 9)

    return Price(
        input=per_million(Usage(input_tokens=1000)),
        output=per_million(Usage(output_tokens=1000)),
        cached=per_million(Usage(input_tokens=1000, cached_tokens=1000)),
    )


def cost(
    agent: str, connection: Connection, usage: Usage, batch: bool = False, *, cache_writes: int = 0, tier: object = None
) -> float | None:
    """Return a call's cost in dollars, or None if the price is unknown. `tier` is the request's `service_tier`."""
    if price := _given_price(agent, connection):
        cached = usage.cached_tokens * (price.input if price.cached is None else price.cached)
        total = (usage.input_tokens - usage.cached_tokens) * price.input + cached + usage.output_tokens * price.output
        return total / 1e6 / (2 if batch else 1)
    if _list_entry(agent) is None:
        return None
    return float(_list_cost(_terms_now(agent, batch, tier), usage, cache_writes))


def worst_cost(request: Request, connection: Connection, batch: bool = False, earlier_replies: float = 0) -> float:
    """Return the most that a call can cost, or 0 if the price is unknown.

    That is a token for every byte of the prompt, all written to the cache, and a reply up to the cap. For a forecast,
    `earlier_replies` is the number of replies, each as long as the cap, that will have been added to the prompt.
    """
    model = request.model
    prompt = sum(len(message.content.encode()) + _TEMPLATE_TOKENS for message in request.messages)
    prompt += len(str(request.schema or "")) + len(str(model.parameters)) + int(earlier_replies * model.max_tokens)
    if request.tools:
        prompt += (
            len(str(request.tools).encode()) + _TOOL_PROMPT_TOKENS + _TEMPLATE_TOKENS * len(request.tools.exchange)
        )
    if _given_price(model.agent, connection):
        return cost(model.agent, connection, Usage(prompt, model.max_tokens), batch) or 0
    if _list_entry(model.agent) is None:
        return 0
    terms = _terms_now(model.agent, batch, model.parameters.get("service_tier"))
    return _worst_list_cost(terms, Usage(_rounded_up(prompt), model.max_tokens))


def _given_price(agent: str, connection: Connection) -> Price | None:
    is_free = service_of(agent).free or "moderation-" in agent
    return connection.price or (_FREE if is_free else None)


def _terms_now(agent: str, batch: bool, tier: object) -> _Terms:
    return _Terms(agent, batch, str(tier or ""), int(time.time() // 60))


def _rounded_up(tokens: int) -> int:
    return (tokens + _STEP - 1) // _STEP * _STEP


@lru_cache(4096)
def _worst_list_cost(terms: _Terms, usage: Usage) -> float:
    return float(max(_look_up(terms, usage), _look_up(terms, usage, cache_writes=usage.input_tokens)))


def _list_cost(terms: _Terms, usage: Usage, cache_writes: int) -> Decimal:
    """Return what `_look_up` would, but from remembered rates where that is possible."""
    longest = max(_rounded_up(usage.input_tokens), _STEP)
    rates = _rates(terms, longest)
    if rates != _rates(terms, longest - _STEP + 1):  # Dearer rates for long prompts begin within this range.
        return _look_up(terms, usage, cache_writes)
    return (
        rates.call
        + rates.input * usage.input_tokens
        + rates.output * usage.output_tokens
        + rates.cache_read * usage.cached_tokens
        + rates.cache_write * cache_writes
    )


@lru_cache(4096)
def _rates(terms: _Terms, prompt_tokens: int) -> _Rates:
    """Return the rates for a prompt of this length, found by pricing one more token of each kind."""
    call, prompt = _look_up(terms, Usage()), _look_up(terms, Usage(prompt_tokens))
    return _Rates(
        call=call,
        input=(prompt - call) / prompt_tokens,
        output=_look_up(terms, Usage(prompt_tokens, output_tokens=1)) - prompt,
        cache_read=_look_up(terms, Usage(prompt_tokens, cached_tokens=1)) - prompt,
        cache_write=_look_up(terms, Usage(prompt_tokens), cache_writes=1) - prompt,
    )


def _look_up(terms: _Terms, usage: Usage, cache_writes: int = 0) -> Decimal:
    """Return the dollars that `genai-prices` works out for a call to a model that it lists."""
    import genai_prices

    entry = _list_entry(terms.agent)
    assert entry is not None
    tokens = genai_prices.Usage(
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        cache_read_tokens=usage.cached_tokens,
        cache_write_tokens=cache_writes,
    )
    context = None
    if terms.batch:
        context = {"processing": "batch"}
    elif terms.service_tier:
        context = {"service_tier": terms.service_tier}
    when = datetime.fromtimestamp(60 * terms.minute, UTC)
    price = entry.model.calc_price(tokens, entry.provider, genai_request_timestamp=when, price_context=context)
    return price.total_price


@cache
def _list_entry(agent: str) -> "PriceCalculation | None":
    """Return a calculation that holds the model's entry in the price list, or None if the list has no price for it."""
    if (price_list := service_of(agent).price_list) is None:
        return None
    import genai_prices

    try:
        tokens = genai_prices.Usage(input_tokens=1000, output_tokens=1000)
        entry = genai_prices.calc_price(tokens, model_of(agent), provider_id=price_list)
    except LookupError:
        return None
    # The list holds some models without a price, and those are not free.
    return entry if entry.total_price or agent.endswith(":free") else None
