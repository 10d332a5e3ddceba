PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt

# On Linux, plain torch is the CUDA build of several gigabytes, which the tests do not need.
SYSTEM ?= $(shell uname -s)
TORCH ?= torch==2.13.0$(if $(filter Linux,$(SYSTEM)),+cpu)
NO_TORCH := pip could not install $(TORCH). For the CPU build, add TORCH_INDEX=URL, with the index \
that the PyTorch page Get Started gives for Linux and CPU. For the CUDA build of several gigabytes, \
add TORCH=torch.

# Packages are installed uncompiled, so without this every process would compile torch anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint install-check model everyday-model reader claims

demo: $(VENV)/.runtime
	@$(BIN)/spanwise extract examples/lovelace.txt --format table

test: $(VENV)/.dev
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Installs as a user does, with the newest dependencies and no torch, and reads an example.
install-check:
	$(PYTHON) -m venv --clear .venv-user
	.venv-user/bin/python -m pip install --quiet --no-compile .
	.venv-user/bin/spanwise extract examples/lovelace.txt | grep -q '"place of birth"'

# These rebuild the bundled models. DATA is the folder of public data sets.
model: $(VENV)/.dev
	$(BIN)/spanwise train graph --config recipes/graph-names.toml --data-dir $(or $(DATA),$(error Give DATA=folder)) -o runs/graph-names-fp32
	$(BIN)/spanwise export runs/graph-names-fp32 --int8 -o runs/graph-names
	$(BIN)/python recipes/graph_data chains $(DATA) runs/graph-names runs/graph-data
	$(BIN)/spanwise train graph --config recipes/graph-pronouns.toml --data-dir runs/graph-data -o runs/graph-pronouns-fp32
	$(BIN)/spanwise export runs/graph-pronouns-fp32 --int8 -o runs/graph-pronouns
	$(BIN)/python recipes/graph_data relations $(DATA) runs/graph-pronouns runs/graph-data
	$(BIN)/spanwise train graph --config recipes/graph-relations.toml --data-dir runs/graph-data -o runs/graph-relations
	$(BIN)/spanwise train graph --config recipes/graph-en.toml --data-dir runs/graph-data -o runs/graph-en
	$(BIN)/spanwise export runs/graph-en --int8 -o runs/graph-base
	$(MAKE) everyday-model
	$(BIN)/spanwise export runs/graph-everyday --int8 -o src/spanwise/models/graph-en

# The fifth stage alone. It goes on from runs/graph-base, which may be a copy of a graph model.
everyday-model: $(VENV)/.dev
	$(BIN)/python recipes/graph_data everyday $(or $(DATA),$(error Give DATA=folder)) runs/graph-base runs/everyday-data
	$(BIN)/spanwise train graph --config recipes/graph-everyday.toml --data-dir runs/everyday-data -o runs/graph-everyday

reader: $(VENV)/.dev
	$(BIN)/python recipes/reader_data $(or $(DATA),$(error Give DATA=folder)) runs/reader-data
	$(BIN)/spanwise train reader --config recipes/reader-en.toml --data-dir runs/reader-data -o runs/reader-en
	$(BIN)/spanwise export runs/reader-en --int8 -o src/spanwise/models/reader-en

claims: $(VENV)/.dev
	$(BIN)/python recipes/claim_data $(or $(DATA),$(error Give DATA=folder)) runs/claim-data base
	$(BIN)/python recipes/claim_data $(DATA) runs/claim-data
	$(BIN)/spanwise train claims --config recipes/claims-en.toml --data-dir runs/claim-data -o runs/claims
	$(BIN)/spanwise export runs/claims --int8 -o src/spanwise/models/reader-en/claims
	cp runs/claim-data/rehearsal.jsonl.gz src/spanwise/learning/teaching/

$(VENV)/pyvenv.cfg:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.runtime: pyproject.toml constraints.txt | $(VENV)/pyvenv.cfg
	$(INSTALL) --editable .
	@touch $@

$(VENV)/.dev: pyproject.toml constraints.txt | $(VENV)/pyvenv.cfg
	@$(INSTALL) $(TORCH) $(if $(TORCH_INDEX),--extra-index-url $(TORCH_INDEX)) \
		|| { echo "$(NO_TORCH)" >&2; exit 1; }
	$(INSTALL) --editable ".[dev]"
	@touch $@
