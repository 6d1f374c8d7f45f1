# Every target installs what it needs into .venv, with the versions in constraints.txt.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
PAPER := yeast scene yahoo
RECORDED := $(basename $(notdir $(wildcard configs/*.yaml)))

.PHONY: yeast reproduce test lint wheel bench peers reference constraints

yeast: $(VENV)/.base
	$(BIN)/insdif run configs/yeast.yaml

reproduce: $(VENV)/.base
	$(BIN)/insdif run $(PAPER) >/dev/null
	$(BIN)/insdif compare --check

test: $(VENV)/.dev
	$(BIN)/python -m pytest --numprocesses auto

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel: $(VENV)/.base
	PYTHON=$(BIN)/python bash .ci/check-wheel

bench: $(VENV)/.bench
	$(BIN)/python -m benchmarks $(ARGS)

# BOOMER needs an older scikit-learn than constraints.txt has.
peers: $(VENV)/.base
	$(PYTHON) -m venv $(VENV)/peers
	$(VENV)/peers/bin/python -m pip install --quiet --editable ".[peers]"
	$(VENV)/peers/bin/insdif run benchmarks/peers.yaml --out benchmarks/peers --force >/dev/null
	rm -r benchmarks/peers/trials benchmarks/peers/.insdif.lock
	$(BIN)/python -m docs.figures

reference: $(VENV)/.base
	for name in $(RECORDED); do \
	  $(BIN)/insdif run $$name --out results/reference/$$name --force >/dev/null || exit 1; \
	  rm -r results/reference/$$name/trials; \
	done
	rm -f results/reference/*/.insdif.lock
	$(BIN)/python -m docs.figures

# Pin the newest versions that pyproject.toml allows. Use the oldest Python supported.
constraints:
	rm -rf $(VENV) && $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable ".[dev,cluster,bench]"
	$(BIN)/python -m pip freeze --exclude-editable >constraints.txt

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.base: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable . && touch $@

$(VENV)/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable ".[dev,cluster]" && touch $@ $(VENV)/.base

$(VENV)/.bench: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable ".[bench]" && touch $@ $(VENV)/.base
