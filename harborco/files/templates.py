"""Fills prompt wording, which is written as Jinja templates.

The templates run in a sandbox, so that someone else's wording can neither run code nor read files.
"""

import re
import time
from collections.abc import Iterator, Mapping
from functools import lru_cache
from inspect import isroutine
from itertools import islice
from typing import Any

from jinja2 import StrictUndefined, Template, TemplateSyntaxError, meta, nodes
from jinja2.ext import Extension
from jinja2.lexer import Token, TokenStream
from jinja2.sandbox import ImmutableSandboxedEnvironment

from harborco.errors import InputError, unknown
from harborco.files.document import blaming

MAX_CHARACTERS = 5_000_000
MAX_STEPS = 500_000
MAX_SECONDS = 1
_STEPS_PER_CHECK = 32
_FILTERS = ("capitalize", "default", "first", "last", "length", "lower", "reverse", "title", "trim", "upper")
# Wording needs none of these, and each lets a short template take unbounded time or memory.
_STATEMENTS = (nodes.Macro, nodes.Assign, nodes.AssignBlock, nodes.With, nodes.FilterBlock, nodes.Block)
_OPERATIONS = (nodes.Call, nodes.Mul, nodes.Pow, nodes.Mod)
_OTHER_FILES = (nodes.Include, nodes.Import, nodes.FromImport, nodes.Extends)


class _Sandbox(ImmutableSandboxedEnvironment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        """Look up `obj.attribute` in a template, without ever giving out a method.

        Variables are plain data, so a key is tried first. Jinja's own order would raise and catch an exception each
        time.
        """
        if type(obj) is dict and attribute in obj:
            return obj[attribute]
        found = super().getattr(obj, attribute)
        return self.undefined(obj=obj, name=attribute) if isroutine(found) else found


class _CountedLoops(Extension):
    """Starts the body of every loop with `{{ "" }}`, so that each pass hands `render` a piece to count.

    Jinja's sandbox has no limit on loops, and nested ones that print nothing could otherwise run for hours.
    """

    def filter_stream(self, stream: TokenStream) -> Iterator[Token]:
        in_for_tag = False
        for token in stream:
            yield token
            if token.type == "block_begin":
                in_for_tag = stream.current.test("name:for")
            elif token.type == "block_end" and in_for_tag:
                yield Token(token.lineno, "variable_begin", "{{")
                yield Token(token.lineno, "string", "")
                yield Token(token.lineno, "variable_end", "}}")


def _join(items: Any, separator: str = ", ") -> str:
    if isinstance(items, str) or len(separator) > 100:
        raise InputError("`join` takes a list and a short separator")
    return separator.join(map(str, items))


def _quote(text: str) -> str:
    return "> " + "\n> ".join(text.splitlines()) if text else ""


_jinja = _Sandbox(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, extensions=[_CountedLoops])
_jinja.globals.clear()
_jinja.filters = {name: _jinja.filters[name] for name in _FILTERS}
_jinja.filters["join"] = _join
_jinja.filters["quote"] = _quote


@lru_cache(maxsize=1024)
def _compile(source: str) -> Template:
    tree = _jinja.parse(source)
    if next(tree.find_all((*_STATEMENTS, *_OPERATIONS, *_OTHER_FILES)), None):
        raise InputError("wording may use only variables, filters, `if` and `for`")
    for loop in tree.find_all(nodes.For):
        _check_loop(loop)
    return _jinja.from_string(tree)


def _check_loop(loop: nodes.For) -> None:
    """Refuse the loops whose work `render` could not count."""
    if loop.test or loop.recursive:
        raise InputError("put the `if` inside the `for`")
    # With a list such as `[text ~ text]`, nested loops could double a value at each level.
    for node in (loop.iter, *loop.iter.find_all(nodes.Expr)):
        if isinstance(node, nodes.List | nodes.Tuple | nodes.Dict) and node.find(nodes.Name):
            raise InputError("a `for` cannot go through a list that is put together from variables")


def render(source: str, /, **variables: Any) -> str:
    """Fill a template, within the limits on its size and time. The variables' text is never treated as a template."""
    return render_with(source, variables)


def render_with(source: str, variables: Mapping[str, Any]) -> str:
    """Do as `render`. Jinja copies the variables several times, so it is given only those that the template uses."""
    texts: list[str] = []
    size, deadline = 0, 0.0
    try:
        pieces = _compile(source).generate(
            {name: variables[name] for name in _variables_used(source) if name in variables}
        )
        while batch := list(islice(pieces, _STEPS_PER_CHECK)):
            size += sum(map(len, batch))
            if size > MAX_CHARACTERS or len(texts) * _STEPS_PER_CHECK + len(batch) > MAX_STEPS:
                raise InputError(f"it takes more than {MAX_CHARACTERS:,} characters or {MAX_STEPS:,} steps")
            texts.append("".join(batch))
            if len(texts) % 8 == 0:  # Reading the clock costs as much as filling a short template.
                deadline = deadline or time.thread_time() + MAX_SECONDS
                if time.thread_time() > deadline:
                    raise InputError(f"it takes more than the limit of {MAX_SECONDS} s")
    except Exception as error:  # A user's template can fail in any way that Python can.
        raise InputError(f"cannot fill the wording {source[:50]!r}: {error}") from None
    return "".join(texts).strip()


@lru_cache(maxsize=1024)
def _variables_used(source: str) -> frozenset[str]:
    try:
        _compile(source)
        return frozenset(meta.find_undeclared_variables(_jinja.parse(source)))
    except TemplateSyntaxError as error:
        raise InputError(f"line {error.lineno} of this wording: {error.message}") from None
    except (SyntaxError, RecursionError):
        raise InputError("this wording is nested too deeply") from None


def check(source: str, variables: Mapping[str, Any]) -> None:
    """Raise `InputError` if a user's template cannot be filled with these sample variables.

    Callers run this before any call is paid for.
    """
    if undefined := _variables_used(source) - variables.keys():
        raise unknown("variable", min(undefined), variables)
    in_single_braces = set(re.findall(r"(?<!\{)\{ ?(\w+) ?\}(?!\})", source))
    if mistyped := in_single_braces & variables.keys():
        raise InputError(f"a variable needs two braces. Write {{{{ {min(mistyped)} }}}}.")
    render(source, **variables)


def check_prompts(prompts: Mapping[str, str], variables: Mapping[str, Mapping[str, Any]]) -> None:
    """Check each template in a study's `prompts`. `variables` has samples for each module that can be replaced."""
    for module, source in prompts.items():
        with blaming("prompts", module):
            if module not in variables:
                raise unknown("prompt module", module, variables)
            check(source, variables[module])
