PYTHON ?= python3
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH):$(CURDIR)/.tools/bin

.PHONY: demo test lint docs verapdf test-lowest pango browser

demo: .venv/.product pango  ## Write an example report to report/, as HTML and PDF
	$(BIN)/evalsheet demo --format html,pdf,json

test: .venv/.dev pango browser
	$(BIN)/pytest --quiet --numprocesses 2 -rs

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.dev  ## Refresh the schemas, and the tables that the docs take from the code
	$(BIN)/python -m docs.generate

verapdf: .venv/.product pango .tools  ## Validate an audit record as PDF/A-3
	$(BIN)/evalsheet demo sepsis --format audit --out report/audit
	verapdf --format text --verbose report/audit/audit.pdf

test-lowest: .venv/.dev pango  ## Test with the oldest libraries that pyproject.toml allows
	$(BIN)/pip install --quiet uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/lowest
	$(BIN)/uv pip install --quiet --python .venv/lowest --resolution lowest-direct --editable ".[dev]"
	.venv/lowest/bin/python -m pytest --quiet --numprocesses 2

$(BIN)/pip:
	$(PYTHON) -m venv .venv || (.ci/system-packages python3-venv && $(PYTHON) -m venv .venv)

.venv/.product: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[dev]"
	touch $@ .venv/.product

.tools:
	micromamba create --yes --quiet --prefix $(CURDIR)/.tools --channel conda-forge verapdf actionlint

pango:
	@$(BIN)/python -c "import weasyprint" >/dev/null 2>&1 \
		|| .ci/system-packages libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 fonts-liberation

# The tests that need these are skipped where they cannot be installed.
browser:
	@(command -v chromium && fc-list :lang=zh | grep .) >/dev/null \
		|| .ci/system-packages chromium fonts-noto-cjk || true
