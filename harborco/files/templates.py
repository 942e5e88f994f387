"""Prompt wording as sandboxed Jinja templates: someone else's template can neither run code nor read files."""

import re
import time
from collections.abc import Mapping
from functools import lru_cache
from inspect import isroutine
from typing import Any

from jinja2 import StrictUndefined, Template, TemplateSyntaxError, meta, nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.visitor import NodeTransformer

from harborco.errors import InputError, unknown
from harborco.files.document import blaming

MAX_CHARACTERS = 5_000_000
MAX_STEPS = 500_000
MAX_SECONDS = 1
_FILTERS = ("capitalize", "default", "first", "last", "length", "lower", "reverse", "title", "trim", "upper")
# Wording needs none of these, and each lets a short template take unbounded time or memory.
_STATEMENTS = (nodes.Macro, nodes.Assign, nodes.AssignBlock, nodes.With, nodes.FilterBlock, nodes.Block)
_OPERATIONS = (nodes.Call, nodes.Mul, nodes.Pow, nodes.Mod)
_OTHER_FILES = (nodes.Include, nodes.Import, nodes.FromImport, nodes.Extends)


class _Sandbox(ImmutableSandboxedEnvironment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        """Variables are plain data, so a dot means a key. Trying the attribute first costs an exception each time."""
        if type(obj) is dict and attribute in obj:
            return obj[attribute]
        found = super().getattr(obj, attribute)
        return self.undefined(obj=obj, name=attribute) if isroutine(found) else found


class _Steps(NodeTransformer):
    """Makes every loop yield on each pass, so that `render` can count the passes of one that prints nothing."""

    def visit_For(self, node: nodes.For) -> nodes.Node:
        if node.test or node.recursive:
            raise InputError("put the `if` inside the `for`")
        lists = nodes.Output([node.iter]).find_all((nodes.List, nodes.Tuple, nodes.Dict))
        if any(each.find(nodes.Name) for each in lists):  # nested loops could double a value at each level
            raise InputError("a `for` cannot go through a list that is put together from variables")
        node.body.insert(0, nodes.Output([nodes.TemplateData("")]))
        return self.generic_visit(node)


def _join(items: Any, separator: str = ", ") -> str:
    if isinstance(items, str) or len(separator) > 100:
        raise InputError("`join` takes a list and a short separator")
    return separator.join(map(str, items))


_jinja = _Sandbox(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
_jinja.globals.clear()
_jinja.filters = {name: _jinja.filters[name] for name in _FILTERS}
_jinja.filters["join"] = _join
_jinja.filters["quote"] = lambda text: "> " + "\n> ".join(text.splitlines()) if text else ""


@lru_cache(maxsize=1024)
def _compile(source: str) -> Template:
    tree = _jinja.parse(source)
    if next(tree.find_all((*_STATEMENTS, *_OPERATIONS, *_OTHER_FILES)), None):
        raise InputError("wording may use only variables, filters, `if` and `for`")
    return _jinja.from_string(_Steps().visit(tree).set_environment(_jinja))


def render(source: str, /, **variables: Any) -> str:
    """Fill a template. The variables' own text is never treated as a template."""
    pieces, size, deadline = [], 0, 0.0
    try:
        for piece in _compile(source).generate(variables):
            pieces.append(piece)
            if (size := size + len(piece)) > MAX_CHARACTERS or len(pieces) > MAX_STEPS:
                raise InputError(f"it takes more than {MAX_CHARACTERS:,} characters or {MAX_STEPS:,} steps")
            if not len(pieces) % 256:  # reading the clock costs as much as filling a short template
                deadline = deadline or time.thread_time() + MAX_SECONDS
                if time.thread_time() > deadline:
                    raise InputError(f"it takes more than the limit of {MAX_SECONDS} s")
    except Exception as error:  # a user's template can fail in any way that Python can
        raise InputError(f"cannot fill the wording {source[:50]!r}: {error}") from None
    return "".join(pieces).strip()


@lru_cache(maxsize=1024)
def _variables(source: str) -> frozenset[str]:
    try:
        _compile(source)
        return frozenset(meta.find_undeclared_variables(_jinja.parse(source)))
    except TemplateSyntaxError as error:
        raise InputError(f"line {error.lineno} of this wording: {error.message}") from None
    except (SyntaxError, RecursionError):
        raise InputError("this wording is nested too deeply") from None


def check(source: str, variables: Mapping[str, Any]) -> None:
    """Try a user's template before any call is paid for."""
    for name in sorted(_variables(source) - variables.keys()):
        raise unknown("variable", name, variables)
    for name in sorted({*re.findall(r"(?<!\{)\{ ?(\w+) ?\}(?!\})", source)} & variables.keys()):
        raise InputError(f"a variable needs two braces. Write {{{{ {name} }}}}.")
    render(source, **variables)


def check_prompts(prompts: Mapping[str, str], variables: Mapping[str, Mapping[str, Any]]) -> None:
    """Try a study's `prompts`. `variables` has a sample for each module that can be replaced."""
    for module, source in prompts.items():
        with blaming("prompts", module):
            if module not in variables:
                raise unknown("prompt module", module, variables)
            check(source, variables[module])
