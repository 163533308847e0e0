"""Fuzzing against the oracle: `python -m tests.fuzz scanner -max_total_time=60`, or `filters`.

It needs atheris. Kernels run with bounds checks, so a stray index is an exception and not silent damage.
"""

import os
import sys
import tempfile
from pathlib import Path

os.environ |= {
    "NUMBA_BOUNDSCHECK": "1",
    "NUMBA_CACHE_DIR": str(Path(tempfile.gettempdir(), "bm25-checked-kernels")),
}

import atheris

# numba cannot compile instrumented code, so coverage comes from the Python around the kernels and the oracle.
with atheris.instrument_imports(
    include=[
        "tests.oracle",
        "bm25_service.search.conditions",
        "bm25_service.index.metadata_keys",
        "bm25_service.analysis.folding",
    ]
):
    from tests.fuzz import targets

atheris.Setup([sys.argv[0], *sys.argv[2:]], getattr(targets, sys.argv[1]))
atheris.Fuzz()
