import os
import subprocess
import sys

from tests.support.api import ROOT
from tests.support.server import Server


def test_generated_requests_find_nothing(tmp_path):
    with Server(tmp_path / "data", "--demo", api_key="key") as server:
        options = [
            "--config-file",
            ROOT / "tests" / "data" / "schemathesis.toml",
            "run",
            f"{server.url}/openapi.yaml",
        ]
        ended = subprocess.run(
            [sys.executable, "-m", "schemathesis.cli", *options],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": str(ROOT)},
            capture_output=True,
            text=True,
        )
    assert ended.returncode == 0, ended.stdout[-20_000:] + ended.stderr
    assert "✅ Stateful" in ended.stdout
