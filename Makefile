# Every target installs what it needs. It takes make and any Python 3, which only installs uv.
# uv then finds or downloads the Python of .python-version, and fills .venv.

PYTHON ?= python3
BIN := .venv/bin
UV := .uv/bin/uv
# uv is given pip's mirror, if there is one.
MIRROR = $(or $(PIP_INDEX_URL),$(shell .uv/bin/python -m pip config get global.index-url 2>/dev/null))
UV_OPTIONS = --quiet --system-certs $(addprefix --default-index=,$(MIRROR))
INSTALL = $(UV) pip install $(UV_OPTIONS) --compile-bytecode --python $(BIN)/python --constraint constraints.txt
FRONTEND := hatch_build.py $(shell find frontend -name node_modules -prune -o -type f -print)

.PHONY: demo test test-slow lint bench constraints

demo: .venv/.installed
	@exec $(BIN)/trodden demo $(if $(PORT),--port $(PORT))

test: .venv/.installed-dev
	$(BIN)/pytest

test-slow: .venv/.installed-dev
	$(BIN)/pytest -m slow

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.installed-dev
	@$(INSTALL) --editable '.[bench]'
	$(BIN)/python -m benchmarks $(ONLY)

# Pin the newest versions that pyproject.toml allows.
constraints: .venv/pyvenv.cfg
	$(UV) pip compile $(UV_OPTIONS) --upgrade --extra dev --no-header --no-annotate \
		pyproject.toml --output-file constraints.txt

# Made from outside the checkout, where pyenv does not insist on .python-version.
$(UV):
	@cd / && $(PYTHON) -m venv "$(CURDIR)/.uv"
	@.uv/bin/python -m pip install -qq --disable-pip-version-check 'uv>=0.14,<0.15'

.venv/pyvenv.cfg: .python-version | $(UV)
	@$(UV) venv $(UV_OPTIONS) --clear .venv

.venv/.installed: pyproject.toml constraints.txt $(FRONTEND) .venv/pyvenv.cfg
	@echo "Installing Trodden into .venv..."
	@$(INSTALL) --editable .
	@touch $@

.venv/.installed-dev: pyproject.toml constraints.txt $(FRONTEND) .venv/pyvenv.cfg
	@echo "Installing Trodden and its development tools into .venv..."
	@$(INSTALL) --editable '.[dev]'
	@touch $@ .venv/.installed
