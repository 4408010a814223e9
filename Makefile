PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

# A file's tests stay in one worker, so that its fixtures are built once. Many tests start a
# process, which takes a quarter less time with cached bytecode.
PYTEST := PYTHONDONTWRITEBYTECODE= $(BIN)/pytest --numprocesses auto --maxprocesses 8 --dist loadfile

# Without this, onnxruntime reports home.
export ORT_DISABLE_TELEMETRY := 1

.PHONY: demo test test-slow test-all lint docs validate refit bench wheel clean

demo: $(VENV)/.product
	$(BIN)/profiler run quickstart --out results/quickstart --force

test: $(VENV)/.dev
	$(PYTEST) -m "not slow" $(ARGS)

test-slow: $(VENV)/.dev
	$(PYTEST) -m slow $(ARGS)

test-all: $(VENV)/.dev
	$(PYTEST) $(ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/.dev
	$(BIN)/python -m tools.docs

validate: $(VENV)/.dev
	$(BIN)/python -m tools.validation $(ARGS)

refit: $(VENV)/.dev
	$(BIN)/python -m tools.refit $(ARGS)

bench: $(VENV)/.dev
	$(BIN)/python -m tools.benchmarks $(ARGS)

clean:
	rm -rf $(VENV) build dist results *.egg-info

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.product: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	@touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@ $(VENV)/.product
