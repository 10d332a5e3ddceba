PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt
MODELS := src/spanwise/models
GIVEN_DATA = $(or $(DATA),$(error Give DATA=folder))

# On Linux, plain torch is the CUDA build of several gigabytes, which the tests do not need.
SYSTEM ?= $(shell uname -s)
TORCH ?= torch==2.13.0$(if $(filter Linux,$(SYSTEM)),+cpu)
NO_TORCH := pip could not install $(TORCH). For the CPU build, add TORCH_INDEX=URL, with the index \
that the PyTorch page Get Started gives for Linux and CPU. For the CUDA build of several gigabytes, \
add TORCH=torch.

# Packages are installed uncompiled, so without this every process would compile torch anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint install-check model everyday-model reader claims recipe-check

demo: $(VENV)/.runtime
	@$(BIN)/spanwise extract examples/takeover.txt --schema business --format table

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
	$(BIN)/spanwise train graph --config recipes/graph-names.toml --data-dir $(GIVEN_DATA) -o runs/graph-names-fp32
	$(BIN)/spanwise export runs/graph-names-fp32 --int8 -o runs/graph-names
	$(BIN)/python recipes/graph_data chains $(DATA) runs/graph-names runs/graph-data
	$(BIN)/spanwise train graph --config recipes/graph-pronouns.toml --data-dir runs/graph-data -o runs/graph-pronouns-fp32
	$(BIN)/spanwise export runs/graph-pronouns-fp32 --int8 -o runs/graph-pronouns
	$(BIN)/python recipes/graph_data relations $(DATA) runs/graph-pronouns runs/graph-data
	$(BIN)/spanwise train graph --config recipes/graph-relations.toml --data-dir runs/graph-data -o runs/graph-relations
	$(BIN)/spanwise train graph --config recipes/graph-en.toml --data-dir runs/graph-data -o runs/graph-en
	$(BIN)/spanwise export runs/graph-en --int8 -o runs/graph-base
	$(MAKE) everyday-model
	$(BIN)/spanwise export runs/graph-nominals --int8 -o $(MODELS)/graph-en

# The last two stages alone. They go on from runs/graph-base, which may be a copy of a graph model.
everyday-model: $(VENV)/.dev
	$(BIN)/python recipes/graph_data everyday $(GIVEN_DATA) runs/graph-base runs/everyday-data
	$(BIN)/spanwise train graph --config recipes/graph-everyday.toml --data-dir runs/everyday-data -o runs/graph-everyday
	$(BIN)/spanwise train graph --config recipes/graph-nominals.toml --data-dir runs/everyday-data -o runs/graph-nominals

reader: $(VENV)/.dev
	$(BIN)/python recipes/reader_data $(GIVEN_DATA) runs/reader-data
	$(BIN)/spanwise train reader --config recipes/reader-en.toml --data-dir runs/reader-data -o runs/reader-en
	$(BIN)/spanwise export runs/reader-en --int8 -o runs/reader-base
	$(BIN)/spanwise train reader --config recipes/reader-wider.toml --data-dir runs/reader-data -o runs/reader-wider
	$(BIN)/spanwise export runs/reader-wider --int8 -o runs/reader-int8
	cp runs/reader-int8/* $(MODELS)/reader-en/

claims: $(VENV)/.dev
	$(BIN)/python recipes/claim_data $(GIVEN_DATA) runs/claim-data base
	$(BIN)/python recipes/claim_data $(DATA) runs/claim-data
	$(BIN)/spanwise train claims --config recipes/claims-en.toml --data-dir runs/claim-data -o runs/claims
	$(BIN)/spanwise export runs/claims --int8 -o $(MODELS)/reader-en/claims
	cp runs/claim-data/rehearsal.jsonl.gz src/spanwise/learning/teaching/

# Runs the data builders of `model` and `reader`, and two steps of each stage. The bundled models
# stand in for the earlier stages, and are not replaced. A folder of data that is finished is kept.
CHECK := runs/check
two_steps = $(BIN)/spanwise train $(1) --config recipes/$(2).toml --data-dir $(CHECK)/$(3) $(4) \
	--max-steps 2 --set export=none -o $(CHECK)/models/$(2)

recipe-check: $(CHECK)/graph/.built $(CHECK)/everyday/.built $(CHECK)/reader/.built
	rm -rf $(CHECK)/models
	$(call two_steps,graph,graph-names,graph/public)
	$(call two_steps,graph,graph-pronouns,graph,--base graph-en)
	$(call two_steps,graph,graph-relations,graph,--base graph-en)
	$(call two_steps,graph,graph-en,graph,--base graph-en)
	$(call two_steps,graph,graph-everyday,everyday,--base graph-en)
	$(call two_steps,graph,graph-nominals,everyday,--base graph-en)
	$(call two_steps,reader,reader-en,reader)
	$(call two_steps,reader,reader-wider,reader,--base reader-en)

$(CHECK)/graph/.built: | $(VENV)/.dev
	$(BIN)/python recipes/graph_data chains $(GIVEN_DATA) $(MODELS)/graph-en $(@D)
	$(BIN)/python recipes/graph_data relations $(DATA) $(MODELS)/graph-en $(@D)
	@touch $@

$(CHECK)/everyday/.built: | $(VENV)/.dev
	$(BIN)/python recipes/graph_data everyday $(GIVEN_DATA) $(MODELS)/graph-en $(@D)
	@touch $@

$(CHECK)/reader/.built: | $(VENV)/.dev
	$(BIN)/python recipes/reader_data $(GIVEN_DATA) $(@D)
	@touch $@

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
