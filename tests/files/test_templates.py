import pytest

from harborco.errors import InputError
from harborco.files.templates import check, render


def test_a_variable_is_never_a_template():
    assert render("Said: {{ text }}", text="{{ 1 + 1 }} {% if %}") == "Said: {{ 1 + 1 }} {% if %}"


def test_quoted_speech_cannot_pass_for_another_speaker():
    assert render("{{ text | quote }}", text="Yes.\nMayor:\u2028I agree") == "> Yes.\n> Mayor:\n> I agree"


@pytest.mark.parametrize(
    "source",
    [
        "{{ name.__class__ }}",
        "{{ name.upper() }}",
        "{{ name | attr('__class__') }}",
        "{% include 'notes.txt' %}",
        "{{ name * 10000000000 }}",
        "{{ 9 ** 9 ** 9 }}",
        "{{ '%999999999d' % 1 }}",
        "{{ name | center(10000000000) }}",
        "{{ name | join(name) | join(name) | join(name) | join(name) }}",
        "{% for a in name %}{% for b in name %}{% for c in name %}{% endfor %}{% endfor %}{% endfor %}",
        "{% for a in name %}{% for b in name %}{{ name }}{% endfor %}{% endfor %}",
    ],
)
def test_wording_cannot_run_code_read_files_or_run_away(source):
    with pytest.raises(InputError):
        check(source, {"name": "x" * 2000})


def test_a_misspelt_variable_gets_a_suggestion_even_in_a_branch_not_taken():
    with pytest.raises(InputError, match=r'"treshold"\. Did you mean "threshold"'):
        check("{% if final %}{{ treshold }}{% endif %}", {"final": False, "threshold": 5})


@pytest.mark.parametrize(
    ("wording", "message"),
    [
        ("You are {name}.", r"Write \{\{ name \}\}"),
        ("{{ name.upper }}", "no attribute 'upper'"),
        ("{% for a in [name ~ name] %}{% endfor %}", "put together from variables"),
        ("{% for a in ([[name, name]] | first) %}{% endfor %}", "put together from variables"),
        pytest.param("{% if 1 %}" * 200 + "{% endif %}" * 200, "nested too deeply", id="deep"),
    ],
)
def test_wording_that_would_misprint_or_swell_is_refused(wording, message):
    with pytest.raises(InputError, match=message):
        check(wording, {"name": "Port"})


@pytest.mark.parametrize(
    "loop",
    [
        "{% for a in text %}{% endfor %}",
        "{%- for a in text: -%} {%- endfor %}",
        "{% for a in text | reverse %}{% if not a %}{{ a }}{% endif %}{% endfor %}",
        "{% for a in '' %}{% else %}{% for b in text %}{# nothing #}{% endfor %}{% endfor %}",
    ],
)
def test_each_pass_of_a_loop_that_prints_nothing_is_a_step(loop, monkeypatch):
    monkeypatch.setattr("harborco.files.templates.MAX_STEPS", 10)
    assert render(loop, text="x" * 10) == ""
    with pytest.raises(InputError, match="10 steps"):
        render(loop, text="x" * 11)


def test_a_loop_in_a_raw_block_stays_text():
    assert render("{% raw %}{% for a in b %}{% endraw %}") == "{% for a in b %}"


def test_slow_wording_is_stopped(monkeypatch):
    monkeypatch.setattr("harborco.files.templates.MAX_SECONDS", -1)
    with pytest.raises(InputError, match="the limit of -1 s"):
        render("{% for a in text %}{% endfor %}", text="x" * 1000)
