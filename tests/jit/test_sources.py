"""What is cached from the code, kernels and segments, must not outlive a change to it."""

import os
import shutil
import subprocess
import sys

import pytest

from bm25_service.sources import PACKAGE

PRINT_KEYS = """
import numba
from bm25_service.index.layout import Layout
print(numba.config.CACHE_DIR, Layout().fingerprint)
"""


def cache_keys(folder):
    environment = os.environ | {"PYTHONPATH": str(folder), "NUMBA_CACHE_DIR": str(folder / "kernels")}
    return subprocess.check_output([sys.executable, "-c", PRINT_KEYS], env=environment, text=True).split()


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("index/metadata/keys.py", "_PATH_BYTES = 12", "_PATH_BYTES = 8"),
        (
            "index/postings/lists.py",
            "sparse: SparseLists\n    dense: DenseLists",
            "dense: DenseLists\n    sparse: SparseLists",
        ),
    ],
)
def test_a_change_to_the_format_retires_kernels_and_segments(tmp_path, file, old, new):
    path = shutil.copytree(PACKAGE, tmp_path / PACKAGE.name) / file
    kernels, segments = cache_keys(tmp_path)
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
    new_kernels, new_segments = cache_keys(tmp_path)
    assert new_kernels != kernels
    assert new_segments != segments
