PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-slow lint constraints

run: .venv/has-all
	@$(BIN)/myna run

test: .venv/has-dev
	$(BIN)/pytest -n 2 --dist loadfile

test-slow: .venv/has-dev
	$(BIN)/pytest -m slow

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Pins every dependency at its newest allowed version, for all systems. Needs uv.
constraints:
	uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header --no-annotate \
		pyproject.toml > constraints.txt

.venv/has-%: pyproject.toml constraints.txt config.example.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable ".[$*]"
	@touch $@
