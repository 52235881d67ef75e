PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/installed
NODE_TOOLS := node_modules/installed
COMPILE := $(BIN)/python hatch_build.py
IN_MEMORY := tests/framework tests/codecs tests/games tests/server/engines

.PHONY: run compile demo test test-in-memory soak bench lint format

# Without a C compiler the daemon runs all the same.
run: $(INSTALLED)
	@$(COMPILE) || true
	$(BIN)/twistd -n --pidfile= gameserver $(ARGS)

compile: $(INSTALLED)
	$(COMPILE)

demo: $(INSTALLED)
	$(BIN)/gameserver demo

# The tests start many processes. With PYTHONDONTWRITEBYTECODE, each would compile the source.
test: $(INSTALLED) $(NODE_TOOLS)
	$(BIN)/python -m compileall -q gameserver framework codecs games observers twisted
	$(BIN)/pytest -n 4 $(ARGS)

test-in-memory: $(INSTALLED)
	$(BIN)/pytest -n 2 $(IN_MEMORY) $(ARGS)

soak: $(INSTALLED)
	$(BIN)/pytest -s tests/soak/soak_*.py $(ARGS)

bench: compile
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

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@

# Without npm, the tests that need these skip.
$(NODE_TOOLS): package.json
	-npm install --silent --no-package-lock --no-audit --no-fund && touch $@
