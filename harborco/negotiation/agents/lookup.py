"""Finds and builds the agents that are Python classes: `rule:NAME`, and a user's `module:Class`."""

import inspect
import random
import sys
from collections.abc import Collection, Mapping
from copy import deepcopy
from functools import cache
from importlib import import_module, reload
from importlib.machinery import FileFinder, SourceFileLoader
from importlib.util import decode_source, find_spec
from pathlib import Path
from typing import Any

from harborco.errors import InputError, suggest, unknown
from harborco.llm.services import SERVICES
from harborco.negotiation.view import Agent
from harborco.store.layout import digest

RULES = {
    "random": "simple:Random",
    "conceder": "simple:Conceder",
    "hardliner": "simple:Hardliner",
    "consensus": "simple:Consensus",
    "bayesian": "bayesian:Bayesian",
}
ORACLE = "rule:oracle"
"""The oracle is not among the `RULES`, because it is built from the whole game and not from a view."""
_HASHED: dict[str, str] = {}
_SOURCES = (SourceFileLoader, [".py"])


def build_negotiator(
    agent: str, options: Mapping[str, Any], rng: random.Random, models: Mapping[str, Any] = {}
) -> Agent:
    """Return a new object of the agent's class. `models` are handed to a user's class by name."""
    found = _class_of(agent)
    negotiator: Agent = found(**_arguments(found, options, rng), **models)
    return negotiator


def check_negotiator(agent: str, options: Mapping[str, Any], folder: Path, models: Collection[str] = ()) -> None:
    """Raise `InputError` unless the agent can be built with these options, and with models of these names.

    A user's module may lie in `folder`.
    """
    if agent == ORACLE:
        return
    if not agent.startswith("rule:") and (place := str(folder.resolve())) not in sys.path:
        sys.path.append(place)
    found = _class_of(agent)
    _check_models(agent, _signature(found).parameters, options, models)
    try:
        _signature(found).bind(**_arguments(found, options, random.Random()), **dict.fromkeys(models))
    except TypeError as error:
        raise InputError(f"{agent} does not fit its `options`: {error}") from None
    if agent.startswith("rule:"):
        build_negotiator(agent, options, random.Random())


def _check_models(
    agent: str, parameters: Mapping[str, inspect.Parameter], options: Collection[str], models: Collection[str]
) -> None:
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
    for name in models:
        if name in options:
            raise InputError(f'{agent} is given "{name}" both as a model and among its `options`')
        if name not in parameters and not takes_any:
            raise InputError(f'the seat of {agent} has a model for it, but its constructor has no argument "{name}"')
    needs_model = "model" in parameters and parameters["model"].default is inspect.Parameter.empty
    if needs_model and not models and "model" not in options:
        raise InputError(f'{agent} takes a model. Name one in its seat: {{agent: "{agent}", model: SERVICE:MODEL}}')


def source_of(agent: str) -> str | None:
    """Return a hash of the code behind a user's agent. A class defined in a notebook is known by its methods.

    A module that changed since it was last hashed is loaded again, so that the hash is of the code that will run.
    """
    negotiator = _class_of(agent)
    module = sys.modules[negotiator.__module__]
    try:
        source = digest(inspect.getsource(module))
    except (OSError, TypeError):
        methods = [method.__code__ for _, method in inspect.getmembers(negotiator, inspect.isfunction)]
        plain = [[each for each in code.co_consts if not inspect.iscode(each)] for code in methods]
        return digest([repr(plain), *((code.co_code.hex(), code.co_names) for code in methods)])
    if _HASHED.setdefault(module.__name__, source) != source and module.__name__ != "__main__":
        reload(module)
        _HASHED[module.__name__] = source
    return source


def source_unimported(agent: str, folder: Path) -> str | None:
    """Return the hash that `source_of` gives, by reading the module's file without running it or its packages."""
    module = agent.partition(":")[0]
    if module in sys.modules and not getattr(sys.modules[module], "__file__", None):  # as in a notebook
        return source_of(agent)
    places, spec = [*sys.path, str(folder.resolve())], getattr(sys.modules.get(module), "__spec__", None)
    for name in module.split(".") if spec is None else ():
        spec = next(filter(None, (FileFinder(place or ".", _SOURCES).find_spec(name) for place in places)), None)
        places = list(spec.submodule_search_locations or ()) if spec else []
    if spec is None or spec.origin is None:
        if "." in module and find_spec(module.partition(".")[0]):  # a package with an importer of its own
            return None
        raise InputError(f'"{module}" is neither a service nor a module. {suggest(module, [*SERVICES, "rule"])}')
    return digest(decode_source(Path(spec.origin).read_bytes()).removesuffix("\n") + "\n")


def ensure_current(agent: str, source: str) -> None:
    """Reload a user's module if this process holds another version of it, as a worker from an earlier run may."""
    if _HASHED.get(_class_of(agent).__module__) != source and source_of(agent) != source:
        raise InputError(f"the code of {agent} changed during the run, or differs on a worker. Run again.")


def _arguments(negotiator: type, options: Mapping[str, Any], rng: random.Random) -> dict[str, Any]:
    """Each agent gets its own copy of the options, so that changing one cannot affect a later trial."""
    own = deepcopy(dict(options)) if options else {}
    return own | {"rng": rng} if "rng" in _signature(negotiator).parameters else own


_signature = cache(inspect.signature)


@cache
def _rule_class(name: str) -> type:
    """Unlike a user's class, a rule is never reloaded, so it is looked up once."""
    if name not in RULES:
        raise unknown("rule", name, [*RULES, "oracle"])
    return _class_of(f"{__package__}.rules.{RULES[name]}")


def _class_of(agent: str) -> type:
    module, _, name = agent.partition(":")
    if module == "rule":
        return _rule_class(name)
    try:
        found = getattr(sys.modules.get(module) or import_module(module), name, None)
    except (ImportError, ValueError, TypeError) as error:
        hint = suggest(module, [*SERVICES, "rule"])
        raise InputError(f'"{module}" is neither a service nor a module that imports ({error}). {hint}') from None
    if not (isinstance(found, type) and hasattr(found, "move")):
        hint = ". With several jobs, the class must be in a module of its own." if module == "__main__" else ""
        raise InputError(f'the module "{module}" has no class "{name}" with a `move` method{hint}')
    return found
