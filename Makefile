PYTHON ?= python3
BIN = .venv/bin

.PHONY: run test lint

run: .venv/installed
	$(BIN)/genlab app

# Most tests keep one core busy, so two run at a time, with one thread each.
test: .venv/installed
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2 --dist loadfile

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
