VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
# Two files at a time, on a thread each.
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 LOKY_MAX_CPU_COUNT=1 $(BIN)/pytest -q -n 2 --dist loadfile

.PHONY: book lab test test-system lint setup

book: setup
	$(BIN)/tonebook build

lab: setup
	$(BIN)/jupyter lab notebooks

test: setup
	$(PYTEST)

# Kills, clusters, an installed wheel, the paper profile in miniature, and the built book in Chromium.
test-system: book
	$(PYTEST) tests/system

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

setup: .venv/copied

.venv/installed: requirements.txt pyproject.toml .python-version
	grep -qs "^version = $(VERSION)" .venv/pyvenv.cfg || $(PYTHON) -m venv --clear .venv
	$(BIN)/python -m pip install --quiet --requirement requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	touch $@

# Plain papermill and JupyterLab take these copies. One that you have changed is kept.
.venv/copied: .venv/installed $(wildcard notebooks/*.py) lib/tonebook/runner/corpus_parameters.py
	$(BIN)/tonebook notebooks notebooks --update
	touch $@
