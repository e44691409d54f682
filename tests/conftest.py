import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings

import evalsheet
from evalsheet.about import EXAMPLES

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture
def write(tmp_path):
    """Write a file into the test's folder: text, bytes, or a header with rows to repeat."""

    def write_file(name, content):
        if isinstance(content, dict):
            rows = "".join(f"{row}\n" * times for row, times in content["repeat"].items())
            content = f"{content['header']}\n{rows}"
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


@pytest.fixture
def run(write):
    """Evaluate a config's text beside some files, by name."""

    def run_config(config, files=None):
        for name, content in (files or {}).items():
            write(name, content)
        return evalsheet.evaluate(write("config.yaml", config))

    return run_config


@pytest.fixture
def command(tmp_path):
    """Run the real command in the test's folder."""

    def run_command(*arguments, **options):
        line = [sys.executable, "-m", "evalsheet", *map(str, arguments)]
        return subprocess.run(line, cwd=tmp_path, capture_output=True, encoding="utf-8", **options)

    return run_command


@pytest.fixture(scope="session")
def sepsis():
    """The example that uses the most features."""
    return evalsheet.evaluate(EXAMPLES / "sepsis" / "config.yaml")
