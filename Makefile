# Each target builds the virtual environment that it needs.
PYTHON ?= python3
PIP = -m pip install --quiet --disable-pip-version-check
PROTOC = .venv-lint/bin/python -m grpc_tools.protoc -Iproto proto/conquian/v1/arena.proto
# Or every command that a test or a benchmark runs would compile the checkout anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint proto bench bench-league soak

demo: .venv/installed
	.venv/bin/conquian tournament

test: .venv/installed-test
	.venv/bin/pytest -q -n auto --maxprocesses 8 --dist loadfile --no-loadscope-reorder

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

bench: .venv/installed .venv-peers/installed
	.venv/bin/python benchmarks/decisions.py .venv-peers/bin/python

bench-league: .venv/installed
	.venv/bin/python benchmarks/league.py

soak: .venv/installed
	.venv/bin/python benchmarks/soak.py

.venv/installed: pyproject.toml hatch_build.py sdk/conquian/engine/masks.py
	$(PYTHON) -m venv .venv
	.venv/bin/python $(PIP) -e .
	touch $@

.venv/installed-test: .venv/installed
	.venv/bin/python $(PIP) -e '.[test,cluster]'
	touch $@

# Apart, because the code generator holds protobuf back, and the tests should meet what users get.
.venv-lint/installed: pyproject.toml
	$(PYTHON) -m venv .venv-lint
	CONQUIAN_PURE=1 .venv-lint/bin/python $(PIP) -e '.[lint,cluster]'
	touch $@

# The kits that the benchmark compares with. They are no dependency of this project.
.venv-peers/installed: benchmarks/peers.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python $(PIP) --no-deps -r benchmarks/peers.txt
	.venv-peers/bin/python $(PIP) jsonschema requests numpy open-spiel termcolor setuptools
	touch $@
