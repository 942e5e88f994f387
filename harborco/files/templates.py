"""Prompt wording as sandboxed Jinja templates: someone else's template can neither run code nor read files."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from jinja2 import StrictUndefined, Template, TemplateSyntaxError, meta, nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment

from harborco.errors import InputError, unknown

MAX_CHARACTERS = 5_000_000
MAX_LOOP_DEPTH = 3
_FILTERS = ("capitalize", "default", "first", "last", "length", "lower", "reverse", "title", "trim", "upper")
# Wording needs none of these, and each lets a short template take unbounded time or memory.
_REFUSED = (
    *(nodes.Call, nodes.Macro, nodes.Assign, nodes.AssignBlock, nodes.With, nodes.Mul, nodes.Pow, nodes.Mod),
    *(nodes.Include, nodes.Import, nodes.FromImport, nodes.Extends, nodes.Block),
)

_jinja = ImmutableSandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
_jinja.globals.clear()
_jinja.filters = {name: _jinja.filters[name] for name in _FILTERS}
_jinja.filters["join"] = lambda items, separator=", ": separator.join(map(str, items))
_jinja.filters["quote"] = lambda text: "\n".join(f"> {line}" for line in text.splitlines())


@lru_cache(maxsize=1024)
def _compile(source: str) -> Template:
    tree = _jinja.parse(source)
    if next(tree.find_all(_REFUSED), None) or _loop_depth(tree) > MAX_LOOP_DEPTH:
        raise InputError(f"wording may use only variables, filters, `if`, and `for` up to {MAX_LOOP_DEPTH} deep")
    return _jinja.from_string(tree)


def _loop_depth(node: nodes.Node) -> int:
    return isinstance(node, nodes.For) + max(map(_loop_depth, node.iter_child_nodes()), default=0)


def render(source: str, /, **variables: Any) -> str:
    """Fill a template. The variables' own text is never treated as a template."""
    pieces, size = [], 0
    try:
        for piece in _compile(source).generate(variables):
            pieces.append(piece)
            if (size := size + len(piece)) > MAX_CHARACTERS:
                raise InputError(f"it gives more than {MAX_CHARACTERS:,} characters")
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


def check(source: str, variables: Mapping[str, Any]) -> None:
    """Try a user's template before any call is paid for."""
    for name in sorted(_variables(source) - variables.keys()):
        raise unknown("variable", name, variables)
    render(source, **variables)
