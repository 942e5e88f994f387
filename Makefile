PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo demo-model test check slow

demo: .venv/.base  ## Negotiations with no key, and their report
	$(BIN)/harborco run quickstart
	$(BIN)/harborco report runs/out/quickstart

demo-model: .venv/.local  ## A short negotiation among copies of a real 3B model, on this machine, and its report
	$(BIN)/harborco run docs/demo-model.yaml --watch
	$(BIN)/harborco report runs/out/demo-model

test: .venv/.test  ## The quick tests
	$(BIN)/pytest -q -n auto

check: .venv/.dev  ## The linter, the type checker and the import rules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

slow: .venv/.dev  ## The tests that need a real model, Chromium, a cluster or a clean install
	$(BIN)/pytest -q -m slow

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

.venv/.%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable ".[$*]"
	touch $@ .venv/.base
