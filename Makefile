PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test lint model

demo: $(VENV)/.runtime
	@$(BIN)/spanwise extract examples/lovelace.txt --format table

test: $(VENV)/.dev
	$(BIN)/python -m pytest

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Rebuilds the bundled model. DATA holds the files that the recipe names.
model: $(VENV)/.dev
	$(BIN)/spanwise train graph --config recipes/graph-en.toml --data-dir $(or $(DATA),$(error Give DATA=folder)) -o runs/graph-en
	$(BIN)/spanwise export runs/graph-en --int8 -o src/spanwise/models/graph-en

$(VENV)/pyvenv.cfg:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.runtime: pyproject.toml constraints.txt | $(VENV)/pyvenv.cfg
	$(INSTALL) --editable .
	@touch $@

$(VENV)/.dev: pyproject.toml constraints.txt | $(VENV)/pyvenv.cfg
	$(INSTALL) torch==2.13.0
	$(INSTALL) --editable ".[dev]"
	@touch $@
