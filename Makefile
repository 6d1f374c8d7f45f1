# Every target installs what it needs into .venv, with the versions in constraints.txt.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt
# pip would compile on one core, and every library's own tests too. PyTorch's need a later Python.
COMPILE := $(BIN)/python -m compileall -q -j 0 -x '/tests/|/torch/testing/' insdif_cli
PAPER := yeast scene yahoo
TORCH := 2.13.0
ENCODER := sentence-transformers/all-MiniLM-L6-v2
QUICK := -m pytest --numprocesses auto -m "not slow"
LOWEST := $(VENV)/lowest

# Without cached bytecode, each process that a test starts would compile the package again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: yeast reproduce test quick spawn lowest encoders lint wheel bench peers reference constraints

yeast: $(VENV)/.base
	$(BIN)/insdif run configs/yeast.yaml

reproduce: $(VENV)/.base
	$(BIN)/insdif run $(PAPER) >/dev/null
	$(BIN)/insdif compare --check

test: $(VENV)/.dev
	$(BIN)/python -m pytest --numprocesses auto

quick: $(VENV)/.dev
	$(BIN)/python $(QUICK) $(ARGS)

spawn: $(VENV)/.dev
	$(BIN)/python -m pytest --numprocesses auto -m workers --spawn

# Another Numba would overwrite the compiled code that is cached beside the source.
lowest: $(LOWEST)/.dev
	NUMBA_CACHE_DIR=$(abspath $(LOWEST))/numba $(LOWEST)/bin/python $(QUICK) $(ARGS)

encoders: $(VENV)/.encoders
	$(BIN)/python -c "import sentence_transformers as s; s.SentenceTransformer('$(ENCODER)')"
	$(BIN)/python -m pytest --numprocesses auto tests/model/test_encoder.py tests/experiment/test_torch.py

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel: $(VENV)/.base
	PYTHON=$(BIN)/python bash .ci/check-wheel $(ARGS)

bench: $(VENV)/.bench
	$(BIN)/python -m benchmarks $(ARGS)

# BOOMER needs an older scikit-learn than constraints.txt has.
peers: $(VENV)/.base
	$(PYTHON) -m venv $(VENV)/peers
	$(VENV)/peers/bin/python -m pip install --quiet --editable ".[peers]"
	$(VENV)/peers/bin/insdif run benchmarks/peers.yaml --learner blend --learner lightgbm --learner boomer --out benchmarks/peers --force >/dev/null
	rm -r benchmarks/peers/trials benchmarks/peers/.insdif.lock
	$(BIN)/python -m docs.figures

reference: $(VENV)/.encoders
	$(BIN)/python -m docs.rerun $(ARGS)
	$(BIN)/python -m docs.figures

# Pin the newest versions that pyproject.toml allows. Use the oldest Python supported.
constraints:
	rm -rf $(VENV) && $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable ".[dev,cluster]"
	$(BIN)/python -m pip freeze --exclude-editable >constraints.txt
	printf '# For the extra `encoders`.\ntorch==%s\n' $(TORCH) >>constraints.txt

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.base: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable . && $(COMPILE) $(VENV)/lib && touch $@

$(VENV)/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable ".[dev,cluster]" && $(COMPILE) $(VENV)/lib && touch $@ $(VENV)/.base

# Each "name>=version" of pyproject.toml's dependencies becomes "name==version".
$(LOWEST)/.dev: pyproject.toml | $(BIN)/python
	$(PYTHON) -m venv --clear $(LOWEST)
	sed -nE 's/^    "([a-z0-9-]+)(\[.*\])?>=([0-9.]+).*/\1==\3/p' pyproject.toml >$(LOWEST)/pins.txt
	$(LOWEST)/bin/python -m pip install --quiet --no-compile --constraint $(LOWEST)/pins.txt \
	  --editable ".[dev]"
	$(COMPILE) $(LOWEST)/lib
	touch $@

$(VENV)/.encoders: $(VENV)/.dev
	$(INSTALL) --editable ".[encoders]" && touch $@

$(VENV)/.bench: $(VENV)/.base
	$(INSTALL) --editable ".[bench]" && touch $@
