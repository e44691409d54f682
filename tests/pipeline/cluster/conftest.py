import pandas as pd
import pytest

from evalsheet.pipeline.cluster import ids, summary
from tests.pipeline.cluster.samples import binary, write_shards


@pytest.fixture
def short_bands(monkeypatch):
    """Make small inputs take the path of large ones: many bands, buckets and stages."""
    monkeypatch.setattr(summary, "BAND_SCORES", 500)
    monkeypatch.setattr(summary, "BUCKET_SCORES", 3000)
    monkeypatch.setattr(ids, "BUCKET_IDS", 1000)
    monkeypatch.setattr("evalsheet.pipeline.cluster.workers.FAN", 3)


@pytest.fixture
def shards(tmp_path):
    return lambda frame, name="test", number=4: write_shards(frame, tmp_path / name, number)


@pytest.fixture
def rescored(shards):
    """Validation rows of which 300 are test rows with other scores: only their ids tell."""
    test = binary(1000)
    validation = pd.concat([binary(500, seed=1), test[200:500].eval("y_score = y_score ** 2")])
    shuffled = validation.sample(frac=1, random_state=0)
    return [{"test": shards(test), "validation": shards(shuffled, "tuning"), "threshold": "tune"}]
