# Each target sets up what it needs in .venv.
PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
PORT ?= 7880
TORCH = torch==2.13.0

.PHONY: demo install test lint
demo: install
	$(BIN)/kgcomplete demo --port $(PORT)

install: $(VENV)/.product

test: $(VENV)/.tools
	$(BIN)/pytest -n auto

lint: $(VENV)/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The Python that comes with macOS is too old, so uv then finds or fetches another.
# On Linux, PyPI's torch brings gigabytes of CUDA. Without a GPU, take the CPU build.
$(VENV)/.torch:
	@echo "Setting up $(VENV), which takes a minute or two."
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
	{ $(BIN)/pip install -q uv && $(BIN)/uv venv -q --clear --seed --no-project --python '>=3.11,<3.14' $(VENV); }
	if nvidia-smi >/dev/null 2>&1; then $(BIN)/pip install -q $(TORCH); \
	else $(BIN)/pip install -q --retries 0 --extra-index-url https://download.pytorch.org/whl/cpu $(TORCH); fi
	$(BIN)/pip install -q uv
	touch $@

$(VENV)/.product: $(VENV)/.torch pyproject.toml
	$(BIN)/uv pip install -q --python $(BIN)/python --compile-bytecode -e .
	touch $@

# The browser tests use the Chromium on the PATH, or else Playwright's own.
$(VENV)/.tools: $(VENV)/.torch pyproject.toml
	$(BIN)/uv pip install -q --python $(BIN)/python --compile-bytecode -e '.[dev]'
	command -v chromium >/dev/null || $(BIN)/playwright install chromium
	touch $@
