PYTHON ?= python3
BIN := .venv/bin
UV ?= $(firstword $(wildcard $(BIN)/uv) uv)

.PHONY: run test test-slow lint constraints check-constraints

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
	$(UV) pip compile --quiet --system-certs --upgrade --universal --python-version 3.11 --all-extras \
		--no-header --no-annotate pyproject.toml --output-file constraints.txt

check-constraints: .venv/has-dev
	scripts/check-constraints "$(CURDIR)/$(BIN)/uv"

.venv/has-%: pyproject.toml constraints.txt config.example.toml
	@sh scripts/make-venv "$(PYTHON)"
	$(BIN)/pip install --constraint constraints.txt --editable ".[$*]"
	@touch $@
