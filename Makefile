# `make run` and `make test` set up everything that they need, in .venv.
PYTHON ?= python3
BIN := .venv/bin
PIP ?= $(BIN)/python -m pip --disable-pip-version-check
INSTALL := $(PIP) install --quiet -c constraints.txt

# Where this is set, as in many containers, every process would compile every module anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test lint prepare kill-test data-test rules-test fuzz-test figures-test windows-test benchmarks docs lock app-packages test-packages

run: app-packages .venv/app
	$(BIN)/lassolab

# The linters leave a core free for compiling. In their own order, the long install test is not last.
test: test-packages .venv/dev
	@$(MAKE) --no-print-directory -j 2 lint prepare
	$(BIN)/pytest -n auto --dist loadfile --no-loadscope-reorder

prepare: .venv/dev
	$(BIN)/lassolab prepare

lint: .venv/dev node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

kill-test: test-packages .venv/dev
	LASSOLAB_KILLS=100 $(BIN)/pytest tests/window tests/web -k kill --timeout 3600

rules-test: .venv/dev
	LASSOLAB_HISTORIES=300 $(BIN)/pytest tests/participation/test_any_events.py

fuzz-test: .venv/dev
	LASSOLAB_FUZZ=50000 $(BIN)/pytest tests/web/test_fuzzing.py --timeout 3600

figures-test: .venv/dev
	LASSOLAB_ALL_FIGURES=1 $(BIN)/pytest tests/indices/test_published.py --timeout 3600

data-test: .venv/dev
	LASSOLAB_FLIPS=1000 LASSOLAB_HISTORIES=500 $(BIN)/pytest -n auto --timeout 3600 \
		tests/storage/test_damage.py tests/storage/test_histories.py

# The whole suite on Windows' own Python, under Wine. Its output must be a pipe.
windows-test: SHELL := bash -o pipefail
windows-test: .venv/dev
	scripts/windows-python.sh build/windows
	build/windows/python -m pytest -p no:cacheprovider </dev/null 2>&1 | cat

docs: .venv/docs
	$(BIN)/sphinx-build --quiet --fail-on-warning -c docs . build/site
	@echo "Open build/site/README.html"

benchmarks: test-packages .venv/bench
	$(BIN)/python -m benchmarks --full

# Needs uv. On macOS, Qt stays unpinned, so that pip takes the newest that the system can run.
lock:
	uv pip compile --universal --all-extras --no-header --no-annotate --python-version 3.11 \
		pyproject.toml -o constraints.txt
	sed -i -E "s/^((pyside6-essentials|shiboken6)==[^ ]*).*/\1 ; sys_platform != 'darwin'/" constraints.txt

app-packages test-packages:
	@sh scripts/system-packages.sh $(@:-packages=)

# Only to check the browser's page, which itself needs no build and no package.
node_modules/.package-lock.json: package-lock.json
	@sh scripts/system-packages.sh lint
	npm ci --silent --no-audit --no-fund

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("lassolab needs Python 3.11 or later")'
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || sh scripts/system-packages.sh venv
	$(PYTHON) -m venv .venv

.venv/app: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing lassolab into .venv. This takes a minute or two, once."
	$(INSTALL) -e .
	$(BIN)/lassolab prepare
	@touch $@

.venv/dev .venv/bench .venv/docs: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --no-compile -e '.[$(@F)]'
	@touch $@ .venv/app
