# The version in .python-version if it is installed, and otherwise the machine's python3.
FIND_PYTHON := -c 'import sys; print(sys.executable)'
PYTHON ?= $(shell python$$(cat .python-version) $(FIND_PYTHON) 2>/dev/null || (cd / && python3 $(FIND_PYTHON)))
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
CHECK_VERSION := -c 'import sys; sys.exit(sys.version_info < (3, 14) and "Python 3.14 or newer is needed: make PYTHON=python3.14 ...")'

.PHONY: lab test lint notebooks site slides benchmark

lab: $(VENV)/has-course
	$(BIN)/kbcedu lab $(ARGS)

test: $(VENV)/has-tests $(VENV)/has-site
	$(BIN)/python -m pytest $(ARGS)

lint: $(VENV)/has-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

notebooks: $(VENV)/has-course
	$(BIN)/python scripts/refresh_notebooks.py $(or $(ARGS),notebooks/*.ipynb)

site: $(VENV)/has-site
	rm -rf build/site
	$(BIN)/python -m sphinx --fresh-env --fail-on-warning --quiet -c site -d build/doctrees . build/site
	@echo "Open build/site/index.html, or copy the directory build/site anywhere."

slides: $(VENV)/has-site
	$(BIN)/python scripts/build_slides.py build/slides $(or $(ARGS),notebooks/*.ipynb)

benchmark: .venv-peers/has-peers
	PATH="$(CURDIR)/.venv-peers/bin:$$PATH" python -m benchmarks $(ARGS)

$(VENV)/has-course: pyproject.toml constraints.txt
	@"$(PYTHON)" $(CHECK_VERSION)
	@$(BIN)/python $(CHECK_VERSION) 2>/dev/null || "$(PYTHON)" -m venv --clear $(VENV)
	@echo "Installing into $(VENV); the first time takes a minute or two."
	$(INSTALL) --editable .
	touch $@

$(VENV)/has-tests: $(VENV)/has-course
	$(INSTALL) --editable '.[test,lint]'
	touch $@

$(VENV)/has-site: $(VENV)/has-course
	$(INSTALL) --editable '.[site]'
	touch $@

# Unpinned and apart, since the peers' numba needs an older NumPy than constraints.txt has.
.venv-peers/has-peers: pyproject.toml
	"$(PYTHON)" -m venv --clear .venv-peers
	.venv-peers/bin/python -m pip install --quiet --editable '.[peers,grading]'
	.venv-peers/bin/python -m pip install --quiet --no-deps biclustlib==0.0.13
	touch $@
