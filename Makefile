PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
COMPILE := $(BIN)/python hatch_build.py

.PHONY: run compile demo test soak bench lint format

# Without a C compiler the daemon runs all the same.
run: $(INSTALLED)
	@$(COMPILE) || true
	$(BIN)/twistd -n --pidfile= gameserver $(ARGS)

compile: $(INSTALLED)
	$(COMPILE)

demo: $(INSTALLED)
	$(BIN)/gameserver demo

test: $(INSTALLED)
	$(BIN)/pytest -n 3 $(ARGS)

soak: $(INSTALLED)
	$(BIN)/pytest -s tests/soak/soak_*.py $(ARGS)

bench: compile
	$(BIN)/python -m benchmarks $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm install --silent --no-package-lock --no-audit --no-fund
	npx eslint

format: $(INSTALLED)
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@
