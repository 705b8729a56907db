PYTHON ?= python3
BIN = .venv/bin
export PATH := $(PATH):$(abspath $(BIN))
SOURCES = setup.py $(shell find csrc fastvec -name '*.c' -o -name '*.h' -o -name '*.pyx' -o -name '*.pxd')

.PHONY: demo test test-gensim lint test-full bench build clean

demo: build
	$(BIN)/fastvec demo

test: lint
	$(BIN)/pytest -q
	$(BIN)/python -m tests.gensim_suite -q -m "not slow"

test-gensim: .venv/dev build
	$(BIN)/python -m tests.gensim_suite -q

lint: .venv/dev build
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/cython-lint $(filter %.pyx %.pxd,$(SOURCES))
	$(BIN)/mypy
	$(BIN)/lint-imports

# Needs the Debian packages that docs/development.md lists.
test-full: test test-gensim
	$(BIN)/pytest -q -m full

# Peers run on whichever BLAS kernel suits the processor. Options go in ARGS.
bench: .venv/dev build
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/pytest -q benchmarks $(ARGS)

build: .venv/built

.venv/built: .venv/installed $(SOURCES)
	$(BIN)/python setup.py -q build_ext --inplace
	touch $@

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q "setuptools>=70" "Cython>=3.1" wheel
	$(BIN)/pip install -q --no-build-isolation -e .
	touch $@ .venv/built

.venv/dev: .venv/installed
	$(BIN)/pip install -q --no-build-isolation -e ".[dev]"
	touch $@

clean:
	rm -rf .venv build dist *.egg-info
	find fastvec -name '*.so' -delete
