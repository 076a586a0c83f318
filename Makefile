# `make run` and `make test` set up everything that they need, in .venv.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: run test lint kill-test benchmarks lock app-packages test-packages

run: app-packages .venv/app
	$(BIN)/lassolab

test: test-packages lint
	$(BIN)/pytest -n auto --dist loadfile

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

kill-test: test-packages .venv/dev
	LASSOLAB_KILLS=100 $(BIN)/pytest tests/window -k kill --timeout 3600

benchmarks: test-packages .venv/bench
	$(BIN)/python -m benchmarks --full

# Needs uv.
lock:
	uv pip compile --universal --all-extras --no-header --no-annotate --python-version 3.11 \
		pyproject.toml -o constraints.txt

app-packages test-packages:
	@sh scripts/system-packages.sh $(@:-packages=)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("lassolab needs Python 3.11 or later")'
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || sh scripts/system-packages.sh venv
	$(PYTHON) -m venv .venv

.venv/app: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing lassolab into .venv. This takes a minute or two, once."
	$(INSTALL) -e .
	@touch $@

.venv/dev .venv/bench: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) -e '.[$(@F)]'
	@touch $@ .venv/app
