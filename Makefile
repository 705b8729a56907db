PYTHON ?= python3
BIN = .venv/bin
MAKEFLAGS += --jobs=2
# Hundreds of tests start a process, and each would compile the package anew.
unexport PYTHONDONTWRITEBYTECODE
export PATH := $(PATH):$(abspath $(BIN))
SOURCES = setup.py $(shell find csrc fastvec -name '*.c' -o -name '*.h' -o -name '*.pyx' -o -name '*.pxd')

.PHONY: demo test test-gensim lint docs test-full sanitize fuzz bench scaling quality build clean

demo: build
	$(BIN)/fastvec demo

test: lint docs test-gensim
	$(BIN)/pytest -q --doctest-modules fastvec
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist worksteal

test-gensim: .venv/dev build
	$(BIN)/python -m tests.gensim_suite -q

lint: .venv/dev build
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/cython-lint $(filter %.pyx %.pxd,$(SOURCES))
	$(BIN)/mypy
	$(BIN)/lint-imports

# The manual, in build/site/. A broken link or a docstring that contradicts its signature fails it.
docs: .venv/dev build
	$(BIN)/mkdocs build

# Needs the Debian packages that docs/development.md lists.
test-full: .venv/fasttext
	$(MAKE) test
	$(BIN)/pytest -q -n 2 -m full

# A copy of the package, built under build/ with other compiler flags.
SANITIZERS = -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
define instrumented
	mkdir -p build/$@
	tar c --exclude='*.so' setup.py pyproject.toml README.md csrc fastvec tests docs | tar x -C build/$@
	cd build/$@ && CC=$(1) LDSHARED="$(1) -shared" CFLAGS="$(2)" $(abspath $(BIN))/python setup.py -q build_ext --inplace
endef

sanitize: .venv/dev
	$(call instrumented,gcc,$(SANITIZERS))
	cd build/$@ && PYTHONPATH=$$PWD PYTHONMALLOC=malloc ASAN_OPTIONS=detect_leaks=0 \
	    LD_PRELOAD="$$(gcc -print-file-name=libasan.so) $$(gcc -print-file-name=libstdc++.so)" \
	    $(abspath $(BIN))/python -m pytest -q --capture=sys $(ARGS)

PARSERS = text vectors facebook pickle native cooccurrence questions
SECONDS_EACH = 60
fuzz: .venv/dev
	$(BIN)/pip install -q atheris
	$(call instrumented,clang,-fsanitize=address -fsanitize=fuzzer-no-link)
	cd build/$@ && for parser in $(PARSERS); do ASAN_OPTIONS=detect_leaks=0 PYTHONMALLOC=malloc \
	    LD_PRELOAD=$$($(abspath $(BIN))/python -c "import atheris; print(atheris.path())")/asan_with_fuzzer.so \
	    $(abspath $(BIN))/python -m tests.fuzzing $$parser -max_total_time=$(SECONDS_EACH) -timeout=20 \
	    -artifact_prefix=$$parser- || exit; done

# With the BLAS kernel that suits the processor. Options go in ARGS.
bench: .venv/dev .venv/fasttext build
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/pytest -q benchmarks $(ARGS)

# The scaling table, on up to all cores, and the scores beside gensim's. Options go in ARGS.
scaling: build
	$(BIN)/python -m benchmarks.scaling $(ARGS)

quality: .venv/dev build
	$(BIN)/python -m benchmarks.quality_grid $(ARGS)

# In a second make, which sees that installing has just built everything.
build: .venv/installed
	@$(MAKE) --no-print-directory --silent .venv/built

.venv/built: $(SOURCES)
	$(BIN)/python setup.py -q build_ext --inplace
	touch $@

.venv/tools:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q "setuptools>=84" "Cython>=3.3" numpy scipy
	touch $@

.venv/installed: pyproject.toml | .venv/tools
	$(BIN)/pip install -q --no-build-isolation -e .
	touch $@ .venv/built

# gensim 4.4 has no wheel for this Python, and the C files in its source release are too old for it, so Cython
# writes them anew. The release lacks the source of one module, for edit distances, which nothing here calls.
.venv/gensim: | .venv/tools
	rm -rf build/gensim-4.4.0
	$(BIN)/pip download -q --no-deps --no-build-isolation --no-binary gensim -d build gensim==4.4.0
	tar xzf build/gensim-4.4.0.tar.gz -C build --exclude='*.c' --exclude='*.cpp'
	echo 'FastSS = editdist = None' > build/gensim-4.4.0/gensim/similarities/fastss.pyx
	$(BIN)/pip wheel -q --no-deps --no-build-isolation -w .venv/wheels build/gensim-4.4.0
	touch $@

# The peer for fastText's files and speed. It takes a minute to compile, so `make test` does without.
.venv/fasttext: | .venv/dev
	$(BIN)/pip install -q fasttext-wheel
	touch $@

# Named one by one, since the stubs' own requirements would hold NumPy back at 2.5.
SCIPY_STUBS = scipy-stubs optype numpy-typing-compat
# By now "fastvec" means the installed clone, which is therefore not compiled again.
.venv/dev: .venv/installed .venv/gensim
	$(BIN)/pip install -q "fastvec[dev]" .venv/wheels/gensim-*.whl
	$(BIN)/pip install -q --no-deps $(SCIPY_STUBS)
	touch $@

clean:
	rm -rf .venv build dist *.egg-info
	find fastvec -name '*.so' -delete
