PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: all test lint bench clean

all: $(READY)
	$(BIN)/bayes-sym regenerate --out out

test: $(READY)
	$(BIN)/pytest -q -n auto

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(READY)
	$(BIN)/python -m benchmarks

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	$(BIN)/python -m compileall -q bayes_sym derivations
	touch $@

clean:
	rm -rf .venv build dist
