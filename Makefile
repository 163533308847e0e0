PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

# uv, where there is one, installs in seconds what takes pip minutes.
UV ?= $(shell command -v uv)
INSTALL = $(if $(UV),"$(UV)" pip install --python $(BIN)/python,$(BIN)/python -m pip install) --quiet

# The tests start many processes, and without cached bytecode each would compile every library that it imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test kernels test-bounds lint openapi pins
.NOTPARALLEL:  # the targets install into one environment

run: $(VENV)/.has-service
	$(BIN)/bm25-service serve --demo

# Many tests wait for a server, so four at a time keep two cores busy. They share the kernels.
test: kernels
	$(BIN)/pytest --numprocesses 4 --dist loadfile --no-loadscope-reorder

kernels: $(VENV)/.has-test
	$(BIN)/python -c 'from bm25_service.server.kernels import compile_kernels; compile_kernels()'

# Kernels that check their indexes are compiled apart, so that they never serve a real query.
test-bounds: $(VENV)/.has-test
	NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=$(VENV)/checked-kernels $(BIN)/pytest tests/index tests/search/test_pruning.py tests/search/test_identifiers.py

# mypy reads the types of the optional packages that the tests bring.
lint: $(VENV)/.has-test $(VENV)/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# In two steps, so that a failure leaves the old file whole.
openapi: $(VENV)/.has-service
	$(BIN)/python -m bm25_service.api.openapi > $(VENV)/openapi.yaml
	mv $(VENV)/openapi.yaml openapi.yaml

# The image's dependencies: the newest versions that pyproject.toml allows.
pins: | $(BIN)/pip
	$(INSTALL) uv
	$(BIN)/uv pip compile pyproject.toml --extra postgres --extra fast --quiet --upgrade --universal --python-version 3.11 \
		--no-annotate --custom-compile-command 'make pins' --output-file service/requirements.txt

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.12 ...")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-service: pyproject.toml | $(BIN)/pip
	$(INSTALL) --editable .
	@touch $@

$(VENV)/.has-%: pyproject.toml | $(BIN)/pip
	$(INSTALL) --editable '.[$*]'
	@touch $@
