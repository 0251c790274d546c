# Every target works alone on a fresh Debian machine: it installs what it needs first.

PYTHON ?= python3
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
FUZZ_SECONDS ?= 600
FUZZ_TARGETS ?= csv libsvm idx model
ARM_LIBRARIES := archive fmt gmock gtest hwy tbb uchardet utf8proc
# The oldest and the newest that are supported.
SKLEARN_VERSIONS ?= 1.9.0 1.9.1
SKLEARN_TESTS := svm.tests.test_svm svm.tests.test_sparse tree.tests.test_tree \
  tree.tests.test_export tree.tests.test_monotonic_tree ensemble.tests.test_forest \
  ensemble.tests.test_iforest
BIN := .venv/bin
CXX_FILES = $(shell find bench include src cli python examples tests -name '*.[ch]pp' -o -name '*.h')

.PHONY: help deps command configure python build demo test sklearn-tests lint format sanitize fuzz arm dist clean system-packages configure-sanitize
# The targets share one build folder and one Python environment.
.NOTPARALLEL:

help:
	@echo "make demo      build the command, compare models on a real table and show the best"
	@echo "make test      build everything and run the C++ and Python tests"
	@echo "make deps      only install the system packages and the Python environment, .venv"
	@echo "make command   only build build/release/hingewood"
	@echo "make python    also build the Python package, for $(BIN)/python"
	@echo "make build     also build the tests"
	@echo "make sklearn-tests  run scikit-learn's own tests on our classes, in each supported release"
	@echo "make lint      run clang-format, clang-tidy, ruff, mypy, and the checks of layers and types"
	@echo "make format    format the C++ and Python files"
	@echo "make sanitize  run the C++ tests and Ctrl-C under the address and undefined-behaviour sanitizers"
	@echo "make fuzz      fuzz each reader for FUZZ_SECONDS under the same sanitizers"
	@echo "make arm       cross-build for aarch64, run the C++ tests under QEMU and exchange model files"
	@echo "make dist      build the source distribution and a self-contained wheel, in dist/"
	@echo "make clean     remove what the other targets made"

system-packages:
	@sh scripts/system_packages.sh

# The path file makes the package importable from the source folder.
.venv/created: | system-packages
	$(PYTHON) -m venv .venv
	for site in .venv/lib/python*/site-packages; do \
	  echo ../../../../python > $$site/hingewood.pth; done
	@touch $@

.venv/installed-%: scripts/requirements-%.txt .venv/created
	$(BIN)/python -m pip install --quiet --requirement $<
	@touch $@

deps: system-packages .venv/installed-test

command: system-packages
	cmake --preset release --log-level=NOTICE -DHINGEWOOD_BUILD_PYTHON=OFF
	cmake --build --preset release --parallel $(JOBS) --target hingewood_cli

configure: deps
	cmake --preset release --log-level=NOTICE -DHINGEWOOD_BUILD_PYTHON=ON \
	  -DPython_EXECUTABLE="$(CURDIR)/$(BIN)/python" $(CMAKE_ARGS)

python: configure
	cmake --build --preset release --parallel $(JOBS) --target hingewood_cli hingewood_python

build: configure
	cmake --build --preset release --parallel $(JOBS)

demo: command .venv/created
	@sh scripts/demo.sh

# The tests open the report in a browser, and run each export in the program that it is for.
test: build
	@sh scripts/system_packages.sh chromium fonts-liberation graphviz libsvm-tools sqlite3
	ctest --preset release --parallel $(JOBS) --progress
	HINGEWOOD_COMMAND="$(CURDIR)/build/release/hingewood" $(BIN)/python -m pytest \
	  --numprocesses 2

# Each release is installed beside the environment, and goes first on the path.
sklearn-tests: python
	for version in $(SKLEARN_VERSIONS); do \
	  folder="$(CURDIR)/build/sklearn-$$version"; \
	  test -d "$$folder" || $(BIN)/python -m pip install --quiet --no-deps --target "$$folder" \
	    scikit-learn==$$version || exit 1; \
	  PYTHONPATH="$$folder:tests/sklearn_suite" $(BIN)/python -m pytest -p swap -q -rN --tb=no \
	    --disable-warnings --pyargs $(SKLEARN_TESTS:%=sklearn.%) || exit 1; \
	  PYTHONPATH="$$folder" $(BIN)/python -m pytest --numprocesses 2 tests/python/estimator \
	    tests/python/model_selection || exit 1; done

lint: configure .venv/installed-lint
	$(BIN)/python scripts/check_layers.py
	$(BIN)/python scripts/check_types.py
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy
	@echo clang-format
	@$(BIN)/clang-format --dry-run --Werror $(CXX_FILES)
	@echo clang-tidy
	@# Without the precompiled headers, which are GCC's and would hide a missing include.
	@mkdir -p build/lint
	@sed 's/-Winvalid-pch -include [^ ]*cmake_pch.hxx//; s/-flto -ffat-lto-objects//' \
	  build/release/compile_commands.json \
	  > build/lint/compile_commands.json
	@echo $(filter %.cpp,$(CXX_FILES)) | xargs -n 1 -P $(JOBS) $(BIN)/clang-tidy -p build/lint --quiet

format: .venv/installed-lint
	@$(BIN)/clang-format -i $(CXX_FILES)
	$(BIN)/ruff check --quiet --select I --fix
	$(BIN)/ruff format

configure-sanitize:
	@sh scripts/system_packages.sh clang-19 libclang-rt-19-dev llvm-19
	cmake --preset sanitize --log-level=NOTICE

sanitize: configure-sanitize .venv/installed-test
	cmake --build --preset sanitize --parallel $(JOBS) --target hingewood_tests hingewood_cli
	ctest --preset sanitize --parallel $(JOBS) --progress
	HINGEWOOD_COMMAND="$(CURDIR)/build/sanitize/hingewood" $(BIN)/python -m pytest \
	  tests/cli/test_command_interrupts.py

# New inputs go to the first folder, so the project's own corpus stays small.
fuzz: configure-sanitize
	cmake --build --preset sanitize --parallel $(JOBS) --target $(FUZZ_TARGETS:%=fuzz_%)
	for name in $(FUZZ_TARGETS); do \
	  mkdir -p build/fuzz/$$name && \
	  build/sanitize/tests/fuzz/fuzz_$$name -max_total_time=$(FUZZ_SECONDS) -timeout=10 \
	    -artifact_prefix=build/fuzz/$$name- build/fuzz/$$name tests/fuzz/corpus/$$name \
	    || exit 1; done

arm: command
	@sh scripts/system_packages.sh g++-aarch64-linux-gnu qemu-user \
	  $(ARM_LIBRARIES:%=lib%-dev:arm64) zlib1g-dev:arm64
	cmake --preset arm --log-level=NOTICE
	cmake --build --preset arm --parallel $(JOBS) --target hingewood_tests hingewood_cli
	ctest --preset arm --parallel $(JOBS) --progress
	@sh scripts/exchange_models.sh build/release/hingewood "qemu-aarch64 build/arm/hingewood"

dist: system-packages .venv/installed-dist
	@CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) sh scripts/dist.sh

clean:
	rm -rf build dist .venv python/hingewood/*.so
