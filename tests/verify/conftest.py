import pytest

from tests.verify import folders


@pytest.fixture
def project(tmp_path):
    """A folder with the inputs of every task."""
    folder = tmp_path / "project"
    for write in (folders.write_tables, folders.write_sentences, folders.write_boxes):
        write(folder)
    return folder
