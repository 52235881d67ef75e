PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: run demo test soak bench lint format

run: $(INSTALLED)
	$(BIN)/twistd -n --pidfile= gameserver $(ARGS)

demo: $(INSTALLED)
	$(BIN)/gameserver demo

test: $(INSTALLED)
	$(BIN)/pytest -n 3 $(ARGS)

soak: $(INSTALLED)
	$(BIN)/pytest -s tests/soak/soak_*.py $(ARGS)

bench: $(INSTALLED)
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
