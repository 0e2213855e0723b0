PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint wheel-check chaos bench bench-accuracy bench-papers peers programs

demo: .venv/.product
	$(BIN)/riskfront demo

test: .venv/.dev programs
	$(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel-check: .venv/.dev
	.ci/check-wheel $(BIN)/python

chaos: .venv/.dev programs
	$(BIN)/python -m tests.chaos

bench: .venv/.dev peers
	@.ci/install-programs wrk:wrk
	$(BIN)/python -m benchmarks

bench-accuracy: .venv/.dev peers
	$(BIN)/python -m benchmarks.accuracy
	$(BIN)/python -m benchmarks.hard_books

bench-papers: .venv/.dev
	$(BIN)/python -m benchmarks.papers

peers: .venv-peers/.installed

programs:
	@.ci/install-programs

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@ .venv/.product

.venv-peers/.installed: benchmarks/peers/requirements.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python -m pip install --quiet --requirement $<
	@touch $@
