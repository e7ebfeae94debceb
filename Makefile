# Each target builds the virtual environment that it needs.
PYTHON ?= python3
PIP = -m pip install --quiet --disable-pip-version-check
PROTOC = .venv-lint/bin/python -m grpc_tools.protoc -Iproto proto/conquian/v1/arena.proto
SANITISERS = -fsanitize=address,undefined -fno-sanitize-recover=all -fno-wrapv
# Or every command that a test or a benchmark runs would compile the checkout anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-quick test-slow test-course test-libraries test-sanitised lint proto wheels
.PHONY: bench bench-environments bench-host soak soak-host

demo: .venv/installed
	.venv/bin/conquian tournament

test: .venv/installed-test
	.venv/bin/pytest -q -n auto --maxprocesses 8 --dist loadfile --no-loadscope-reorder

test-quick: .venv/installed-test
	.venv/bin/pytest -q -n auto --maxprocesses 2 tests/sdk tests/rl tests/store tests/ranking tests/reports

test-slow: .venv/installed-test
	.venv/bin/pytest -q -n auto --maxprocesses 8 --dist loadfile -m "slow and not corpus"

test-course: .venv/installed-test
	.venv/bin/pytest -q -n auto --maxprocesses 5 -m corpus tests/course

test-libraries: .venv-libraries/installed
	.venv-libraries/bin/pytest -q -n auto --maxprocesses 4 -m "" tests/runtime tests/libraries

# In a copy, so that the checkout keeps its ordinary engine. Python itself leaks by design, and the
# one test that is left out starts a sandbox, which the sanitisers' library cannot enter.
test-sanitised:
	rm -rf build/sanitised && $(PYTHON) -m venv build/sanitised
	CFLAGS="$(SANITISERS)" LDFLAGS="$(SANITISERS)" \
		build/sanitised/bin/python $(PIP) --no-cache-dir '.[test]'
	LD_PRELOAD="$$(cc -print-file-name=libasan.so) $$(cc -print-file-name=libstdc++.so)" \
		ASAN_OPTIONS=detect_leaks=0 PYTHONMALLOC=malloc sh -ec '\
		build/sanitised/bin/python -Pc "from conquian._extension import COMPILED; assert COMPILED"; \
		build/sanitised/bin/pytest -q -s tests/sdk -k "not stale_compiled_copy"'

lint: .venv-lint/installed
	.venv-lint/bin/ruff check .
	.venv-lint/bin/ruff format --check .
	.venv-lint/bin/mypy
	.venv-lint/bin/mypy training hatch_build.py
	.venv-lint/bin/lint-imports
	.venv-lint/bin/buf lint proto
	.venv-lint/bin/buf breaking proto --against tests/released/arena.binpb
	rm -rf build/proto && mkdir -p build/proto
	$(PROTOC) --python_out=build/proto --pyi_out=build/proto
	diff -r -x __init__.py -x __pycache__ build/proto/conquian/v1 sdk/conquian/v1

proto: .venv-lint/installed
	$(PROTOC) --python_out=sdk --pyi_out=sdk

wheels: .venv-lint/installed
	.venv-lint/bin/python $(PIP) cibuildwheel
	.venv-lint/bin/cibuildwheel --output-dir dist

# For instance: make bench ARGS="verifying table --beside ../old/.venv/bin/python"
bench: .venv/installed .venv-peers/installed
	.venv/bin/python benchmarks/bench.py --peers .venv-peers/bin/python $(ARGS)

bench-environments: .venv/installed-test .venv-peers/installed
	.venv/bin/python benchmarks/environments.py .venv-peers/bin/python

bench-host: .venv/installed-test
	.venv/bin/python benchmarks/host.py

soak: .venv/installed
	.venv/bin/python benchmarks/soak.py

soak-host: .venv/installed-test
	.venv/bin/python benchmarks/host_soak.py

.venv/installed: pyproject.toml hatch_build.py $(wildcard $(addprefix sdk/conquian/,_engine/*.py _native/*.py _extension/*.p*))
	$(PYTHON) -m venv .venv
	.venv/bin/python $(PIP) -e .
	touch $@

.venv/installed-test: .venv/installed
	.venv/bin/python $(PIP) -e '.[test,cluster,rl]'
	touch $@

# Apart, because the code generator holds protobuf back, and the tests should meet what users get.
.venv-lint/installed: pyproject.toml
	$(PYTHON) -m venv .venv-lint
	CONQUIAN_PURE=1 .venv-lint/bin/python $(PIP) -e '.[lint,cluster,rl]'
	touch $@

# Apart, because these are large, and the other tests should not come to depend on them.
.venv-libraries/installed: pyproject.toml tests/libraries/requirements.txt
	$(PYTHON) -m venv .venv-libraries
	CONQUIAN_PURE=1 .venv-libraries/bin/python $(PIP) -e . -r tests/libraries/requirements.txt
	touch $@

# The kits that the benchmark compares with. They are no dependency of this project.
.venv-peers/installed: benchmarks/peers.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python $(PIP) --no-deps -r benchmarks/peers.txt
	.venv-peers/bin/python $(PIP) numpy open-spiel termcolor setuptools gymnasium pygame
	touch $@
