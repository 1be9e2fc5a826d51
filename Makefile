PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup dev tmux demo test test-lowest test-agents lint wheel-check screenshot docs

# pip compiles what it installs, but not an editable source; where Python may not write bytecode, each start would.
setup: .venv/.installed
	@$(BIN)/python -m compileall -q app widgets workflow checks store styles

dev: .venv/.installed-dev setup

.venv/.installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "aitboard needs Python 3.11 or later: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	touch $@

.venv/.installed-dev: .venv/.installed
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@

tmux:
	@sh .ci/install-tmux

demo: setup tmux
	$(BIN)/aitboard demo

test: dev tmux
	$(BIN)/pytest -q -n 4 --dist worksteal

# Between them these tests use every dependency. Most of the others are about git and tmux.
LOWEST_TESTS := tests/app/test_board.py tests/app/test_rough_use.py tests/app/cli/test_program.py tests/app/mcp \
	tests/checks/prose tests/checks/admission/test_surfaces.py tests/store/formats tests/store/symbols \
	tests/store/test_git.py tests/store/test_processes.py tests/store/test_records.py tests/workflow/advice \
	tests/workflow/live/test_monitor.py tests/workflow/worktree/test_trial.py

test-lowest: tmux
	$(PYTHON) .ci/install_lowest.py .venv-lowest
	.venv-lowest/bin/python -m compileall -q app widgets workflow checks store styles
	.venv-lowest/bin/pytest -q -n 4 --dist worksteal $(LOWEST_TESTS)

test-agents: dev tmux
	sh tests/agents/run.sh

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-logo --no-cache
	$(BIN)/basedpyright

wheel-check: setup tmux
	$(BIN)/python .ci/check_install.py

screenshot: setup tmux
	$(BIN)/python docs/screenshot.py

docs: setup
	$(BIN)/python docs/key_tables.py
	$(BIN)/python docs/reference.py
