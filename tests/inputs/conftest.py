import pytest

import evalsheet


@pytest.fixture
def read(write):
    """Evaluate one file's content, with config keys. `truth` is the content of a truth file."""

    def read_file(content, name="test.csv", truth=None, **keys):
        if truth is not None:
            keys["truth"] = str(write("truth.txt" if name.endswith(".txt") else "truth.csv", truth))
        return evalsheet.evaluate(write(name, content), **keys)

    return read_file
