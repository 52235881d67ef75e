PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
RUNNABLE := $(VENV)/runnable
INSTALLED := $(VENV)/installed
NODE_TOOLS := node_modules/installed
COMPILE := $(BIN)/python compile_core.py
# With that variable, the build fetches no compiler.
PIP_INSTALL := GAMESERVER_INTERPRETED=1 $(BIN)/pip install --quiet --disable-pip-version-check --no-compile
IN_MEMORY := tests/framework tests/codecs tests/games tests/server/engines

.PHONY: run compile demo test test-long test-in-memory soak bench lint format sdist

# Without a C compiler the daemon runs all the same.
run: $(RUNNABLE)
	@GAMESERVER_COMPILE_LOG="$$($(COMPILE) --background)" \
		exec $(BIN)/twistd -n --pidfile= gameserver $(ARGS)

compile: $(RUNNABLE)
	$(COMPILE)

demo: $(RUNNABLE)
	$(BIN)/gameserver demo

# The tests start many processes. With PYTHONDONTWRITEBYTECODE, each would compile the source.
test: $(INSTALLED) $(NODE_TOOLS)
	$(BIN)/python -m compileall -q gameserver framework codecs games observers twisted
	$(BIN)/pytest -n 4 -m "not long" $(ARGS)

test-long: $(INSTALLED) $(NODE_TOOLS)
	$(BIN)/pytest -n 4 -m long $(ARGS)

test-in-memory: $(INSTALLED)
	$(BIN)/pytest -n 2 -m "not long" $(IN_MEMORY) $(ARGS)

soak: $(INSTALLED)
	$(BIN)/pytest -s tests/soak/soak_*.py $(ARGS)

bench: $(INSTALLED) compile
	$(BIN)/python -m benchmarks $(ARGS)

lint: $(INSTALLED) $(NODE_TOOLS)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx eslint
	npx tsc --project clients/js

format: $(INSTALLED)
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

# A source archive, which the Dockerfile of `gameserver new game --web` installs.
sdist: $(INSTALLED)
	$(BIN)/python -m build --sdist --no-isolation $(ARGS)

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(RUNNABLE): pyproject.toml | $(BIN)/pip
	$(PIP_INSTALL) --editable .
	touch $@

# The tests start many processes, so they need the bytecode that `make run` does not wait for.
$(INSTALLED): pyproject.toml | $(BIN)/pip
	$(PIP_INSTALL) --editable '.[dev]'
	$(BIN)/python -m compileall -qq -j0 $(VENV)/lib || true
	touch $@ $(RUNNABLE)

# Without npm, the tests that need these skip.
$(NODE_TOOLS): package.json
	-npm install --silent --no-package-lock --no-audit --no-fund && touch $@
