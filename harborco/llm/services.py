"""The services that an agent's name can start with, as data."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple


class Service(NamedTuple):
    title: str
    address: str | None = None
    key_variable: str | None = None
    address_variable: str | None = None
    """Names the user's own address, or several with commas between. The key may go there."""
    domains: tuple[str, ...] = ()
    """Every HTTPS host that ends in one of these is the service's own."""
    price_list: str | None = None
    """Its id in `genai-prices`. A service that has one is hosted, and needs a key."""
    free: bool = False
    cap: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    """Its name for the cap on a reply. Some services ignore the other name without a word."""
    takes_schemas: bool = True
    """If not, it is asked for any JSON object."""
    schema_lacks: frozenset[str] = frozenset()
    """Bounds that it rejects in a schema. Replies are checked here in any case."""
    max_temperature: float = 2
    temperature_caveat: str = ""
    body: Mapping[str, Any] = {}
    """Sent with every request, unless the user's `parameters` say otherwise."""
    constrains: bool = False
    """Whether it holds a reply to a schema token by token, lengths included. Its replies are then so by default."""
    no_reasoning: Mapping[str, Any] = {}
    """The parameters that switch a model's reasoning off, where the model allows that."""
    reasoning_cap: str | None = None
    """The parameter that ends a model's reasoning after so many tokens."""
    takes_cache_key: bool = False
    tells_limits: bool = False
    """Whether its `x-ratelimit` headers are per minute."""
    calls_at_once: int | None = None
    """Per address, where more would only queue until they time out."""
    batches: bool = False
    moderates: bool = False


_NO_THINKING = {"chat_template_kwargs": {"enable_thinking": False}}
_LLAMA_CPP = Service(
    "llama.cpp", free=True, constrains=True, no_reasoning=_NO_THINKING, reasoning_cap="reasoning_budget_tokens"
)
SERVICES: Mapping[str, Service] = {
    "openai": Service(
        "OpenAI",
        "https://api.openai.com/v1",
        "OPENAI_API_KEY",
        "OPENAI_BASE_URL",
        domains=(".api.openai.com",),
        price_list="openai",
        cap="max_completion_tokens",
        takes_cache_key=True,
        tells_limits=True,
        batches=True,
        moderates=True,
    ),
    "azure": Service(
        "Azure OpenAI",
        None,
        "AZURE_OPENAI_API_KEY",
        "AZURE_OPENAI_ENDPOINT",
        domains=(".openai.azure.com", ".cognitiveservices.azure.com", ".services.ai.azure.com"),
        price_list="azure",
        cap="max_completion_tokens",
    ),
    "anthropic": Service(
        "Anthropic",
        "https://api.anthropic.com/v1",
        "ANTHROPIC_API_KEY",
        price_list="anthropic",
        schema_lacks=frozenset({"minimum", "maximum", "minItems", "maxItems", "minLength", "maxLength"}),
        max_temperature=1,
    ),
    "gemini": Service(
        "Gemini", "https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY", price_list="google"
    ),
    "together": Service("Together", "https://api.together.xyz/v1", "TOGETHER_API_KEY", price_list="together"),
    "openrouter": Service(
        "OpenRouter",
        "https://openrouter.ai/api/v1",
        "OPENROUTER_API_KEY",
        price_list="openrouter",
        # By default it may pick a host that ignores a parameter, and it drops the middle of a long prompt.
        body={"provider": {"require_parameters": True}, "plugins": [{"id": "context-compression", "enabled": False}]},
    ),
    "deepseek": Service(
        "DeepSeek",
        "https://api.deepseek.com/v1",
        "DEEPSEEK_API_KEY",
        price_list="deepseek",
        takes_schemas=False,
        temperature_caveat="DeepSeek ignores the temperature while its model thinks, which it does by default.",
    ),
    "ollama": Service(
        "Ollama",
        "http://localhost:11434/v1",
        "OLLAMA_API_KEY",
        "OLLAMA_BASE_URL",
        free=True,
        calls_at_once=4,
        constrains=True,
        no_reasoning={"reasoning_effort": "none"},
    ),
    "vllm": Service(
        "vLLM",
        "http://localhost:8000/v1",
        "VLLM_API_KEY",
        "VLLM_BASE_URL",
        free=True,
        constrains=True,
        no_reasoning=_NO_THINKING,
    ),
    "llamacpp": _LLAMA_CPP._replace(
        address="http://localhost:8080/v1", key_variable="LLAMA_API_KEY", address_variable="LLAMA_BASE_URL"
    ),
    "compatible": Service(
        "The server", None, "COMPATIBLE_API_KEY", "COMPATIBLE_BASE_URL", batches=True, moderates=True
    ),
    "local": _LLAMA_CPP._replace(title="The local model"),
}


def service_of(agent: str) -> Service:
    return SERVICES[agent.partition(":")[0]]


def model_of(agent: str) -> str:
    return agent.partition(":")[2]
