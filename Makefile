PYTHON ?= python3
BIN = .venv/bin

.PHONY: run test lint

run: .venv/installed
	$(BIN)/genlab app

test: .venv/installed
	$(BIN)/python -m pytest

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

.venv/installed: requirements.txt pyproject.toml
	@$(PYTHON) genlab/supported.py
	$(PYTHON) -m venv .venv
ifdef TORCH_INDEX
	$(BIN)/python -m pip install -c requirements.txt torch --index-url "$(TORCH_INDEX)"
else ifeq ($(shell uname),Linux)
	@echo "On Linux, torch brings about 3 GB of CUDA. docs/installing.md has the way to a small build."
endif
	$(BIN)/python -m pip install -r requirements.txt -e .
	touch $@
