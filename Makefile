PYTHON ?= python3
BIN := .venv/bin
# An editable install would otherwise be compiled again by every process that a test or benchmark starts.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint docs bench faults

demo: .venv/.run
	$(BIN)/cervello demo

test: .venv/.dev
	$(BIN)/pytest -n auto

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check --exclude corpus .
	$(BIN)/mypy --strict cervello_tui
	$(BIN)/lint-imports

# Writes the key and command references from the code.
docs: .venv/.dev
	$(BIN)/python -m tests.support.references

bench: .venv/.dev
	$(BIN)/python -m benchmarks

# The fault tests, with all their kills.
faults: .venv/.dev
	CERVELLO_TEST_KILLS=50 $(BIN)/pytest -n auto -k kill

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Cervello needs Python 3.11 or later. Name one: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@ .venv/.run
