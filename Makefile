# Every target sets up what it needs in a virtual environment of its own.

PYTHON ?= python3
VIDEO =
OUT = out

# File names reach the shell through the environment, unexpanded, so they may hold any character.
override VIDEO := $(value VIDEO)
override OUT := $(value OUT)
export VIDEO OUT

BIN = .venv/bin
INSTALL = -m pip install --quiet --disable-pip-version-check

.PHONY: run test check benchmark

run: .venv/installed
ifeq ($(VIDEO),)
	$(BIN)/wherewhat demo -o "$$OUT"
else
	$(BIN)/wherewhat run -o "$$OUT" -- "$$VIDEO"
endif

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

check: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv-benchmarks/installed
	.venv-benchmarks/bin/python -m benchmarks

.venv/created .venv-benchmarks/created:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "Python 3.11 or later is needed. Name one with: make PYTHON=python3.11" >&2; exit 1; }
	$(PYTHON) -m venv $(@D)
	@touch $@

.venv/installed: pyproject.toml | .venv/created
	@echo "Installing wherewhat and its dependencies into .venv"
	@$(BIN)/python $(INSTALL) --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | .venv/created
	@echo "Installing wherewhat and its development tools into .venv"
	@$(BIN)/python $(INSTALL) --editable '.[dev]'
	@touch $@ .venv/installed

.venv-benchmarks/installed: pyproject.toml benchmarks/requirements.txt | .venv-benchmarks/created
	@echo "Installing wherewhat and the benchmarks' requirements into .venv-benchmarks"
	@.venv-benchmarks/bin/python $(INSTALL) --editable . --requirement benchmarks/requirements.txt
	@touch $@
