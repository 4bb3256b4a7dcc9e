PYTHON ?= python3
NODE_TOOLS := tsx@4.23.16 typescript@5.9.3
TYPESCRIPT_7 := typescript@7.1.2

BIN := .venv/bin
TOOL_INSTALLED := .venv/.tool-installed
INSTALLED := .venv/.installed
# Compiling every module of every package takes longer than the rest of the install, and few of them are imported.
PIP_INSTALL := $(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt
# Without npm the tests that run TypeScript are skipped.
NODE_INSTALLED := $(if $(shell command -v npm),.venv/.node-installed)

.PHONY: demo install test generated lint bench migrations typed deprecations agreement packs pack-peers fleet pictures

demo: $(TOOL_INSTALLED)
	@$(BIN)/python fixtures/demo/show.py

install: $(INSTALLED) $(NODE_INSTALLED)

# With worksteal a file mostly stays with one worker, so its wheel, browser or SDK is set up once.
test: install lint
	$(BIN)/pytest -n auto --dist worksteal $(ARGS)

PROGRAMS ?= 0+3000
generated: $(INSTALLED)
	PROGRAMS=$(PROGRAMS) $(BIN)/pytest -n auto -q tests/generated $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy --num-workers auto
	$(BIN)/lint-imports

bench: $(INSTALLED) $(NODE_INSTALLED)
	$(BIN)/python -m benchmarks.sampled $(ARGS)
	$(BIN)/python -m benchmarks.speed

migrations: $(INSTALLED)
	$(BIN)/python -m benchmarks.migrations $(ARGS)

typed: $(INSTALLED) $(NODE_INSTALLED)
	$(BIN)/python -m benchmarks.typed $(ARGS)
	$(BIN)/python -m benchmarks.switches
	$(BIN)/python -m benchmarks.questions

deprecations: $(INSTALLED)
	$(BIN)/python -m benchmarks.deprecations $(ARGS)

agreement: $(INSTALLED)
	$(BIN)/python -m benchmarks.agreement $(ARGS)

packs: $(INSTALLED)
	$(BIN)/python -m benchmarks.packs $(ARGS)

pack-peers: $(INSTALLED)
	$(BIN)/python -m benchmarks.pack_peers $(ARGS)

fleet: $(INSTALLED)
	$(BIN)/python -m benchmarks.fleet $(ARGS)

pictures: $(INSTALLED)
	$(BIN)/python docs/pictures.py

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

# Even an editable install takes a copy of runner/launch.py.
$(TOOL_INSTALLED): pyproject.toml constraints.txt runner/launch.py | $(BIN)/python
	$(PIP_INSTALL) --editable .
	@touch $@

$(INSTALLED): pyproject.toml constraints.txt runner/launch.py | $(BIN)/python
	$(PIP_INSTALL) --editable '.[dev]'
	@$(BIN)/python -m compileall -q codemods discover runner
	@PYTHONDONTWRITEBYTECODE= $(BIN)/python -m tests.precompile
	@touch $(TOOL_INSTALLED) $@

# With a prefix, --global links the programs into .venv/bin and writes no lock file.
# TypeScript 7 has a `tsc` too, so it gets a folder of its own and is linked as `tsgo`.
.venv/.node-installed: Makefile | $(BIN)/python
	npm install --global --prefix .venv --ignore-scripts --no-audit --no-fund $(NODE_TOOLS)
	npm install --global --prefix .venv/typescript7 --ignore-scripts --no-audit --no-fund $(TYPESCRIPT_7)
	ln -sf ../typescript7/bin/tsc $(BIN)/tsgo
	@touch $@
