PYTHON ?= python3
BENCHMARKS ?= against_trainer prediction waiting estimates import_corpus large_grid wide cluster
SHIPPED ?= relations entities encoders
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: run test quick lint bench shipped install chromium

run: install
	$(BIN)/bioshift serve $(ARGS)

test: install chromium
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

quick: install
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile -m 'not slow and not browser' $(ARGS)

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: install chromium
	@failed=0; for name in $(BENCHMARKS); do \
		echo "== $$name"; $(BIN)/python benchmarks/$$name.py $(ARGS) || failed=1; \
	done; exit $$failed

# Runs that the workspace already holds are not trained again.
shipped: install
	@set -e; for name in $(SHIPPED); do \
		ran=$$($(BIN)/bioshift run studies/$$name.toml --json $(ARGS)); \
		study=$$(printf %s "$$ran" | $(BIN)/python -c 'import json; print(json.loads(input())["study"])'); \
		$(BIN)/bioshift pack $$study --output core/bioshift/shipped/$$name.bioshift; \
	done

install: $(INSTALLED)

$(INSTALLED): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"bioshift needs Python 3.11 or later. Name one: make run PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --requirement requirements.txt --editable '.[cluster]'
	touch $@

# The system's Chromium if there is one, Debian's where we may install it, or else Playwright's.
chromium: install
	@if command -v chromium || command -v chromium-browser; then :; \
	elif [ "$$(id -u)" = 0 ] && grep -qs '^ID=debian' /etc/os-release; then \
		apt-get update && apt-get install --yes --no-install-recommends chromium; \
	else $(BIN)/playwright install chromium; fi
