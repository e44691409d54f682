import pytest
from hypothesis import HealthCheck, settings

import evalsheet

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
