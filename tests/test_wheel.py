import os
import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder


def test_the_wheel_runs_a_demo_outside_the_checkout(tmp_path):
    [wheel] = WheelBuilder(str(Path(__file__).parents[1])).build(
        directory=str(tmp_path), versions=["standard"]
    )
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    script = "import evalsheet.about as a, evalsheet.cli as c; print(a.TEMPLATES); c.main()"
    done = subprocess.run(
        [sys.executable, "-c", script, "demo", "sepsis"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path / "site")},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.stdout.startswith(str(tmp_path / "site")), done.stderr
    assert (tmp_path / "report/report.html").is_file()
    assert (tmp_path / "site/evalsheet/py.typed").is_file()
