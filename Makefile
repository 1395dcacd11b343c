PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
TWINS := $(patsubst %.py,%.ipynb,$(wildcard notebooks/*.py))

.PHONY: book test test-system lint setup

book: setup
	$(BIN)/tonebook build

test: setup
	$(BIN)/pytest -q

# Kills, clusters, an installed wheel, the paper profile in miniature, and the built book in Chromium.
test-system: book
	$(BIN)/pytest -q tests/system

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

setup: .venv/installed $(TWINS)

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --requirement requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	touch $@

# Plain papermill and JupyterLab take these. --update keeps a twin's outputs.
notebooks/%.ipynb: notebooks/%.py | .venv/installed
	$(BIN)/jupytext --quiet --update --to ipynb $<
