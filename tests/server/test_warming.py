"""A kernel that start-up has not compiled would stall some request for seconds."""

import gc
import multiprocessing
import os
import subprocess
import sys
from random import Random

import numpy as np

from bm25_service.corpora.writing.writer import Writer
from bm25_service.features.hybrid import VectorHits, hybrid
from bm25_service.features.relevance.evaluation import Study
from bm25_service.features.relevance.tuning import tune
from bm25_service.features.rerank import rerank
from bm25_service.features.sparse_vectors import document_vectors
from bm25_service.indexer import merging, sealing
from bm25_service.search.query.options import INCLUDES
from bm25_service.server.warming import warm_up
from tests.support import generators
from tests.support.engine import catalog_in, stored

# One small kernel stands for all. The script is its own compiler, as the module that it patches would be.
SMALL_START = """
import sys
from bm25_service.arrays.lines import _count_lines, count_lines
from bm25_service.server import kernels

kernels.__name__ = "small_start"
kernels.cpu_limit = lambda: 2
kernels._SHARES = {"frozen": lambda: count_lines(b""), "writable": lambda: count_lines(bytearray())}
if sys.argv[1:]:
    kernels._SHARES[sys.argv[1]]()
else:
    kernels.compile_kernels()
    print(len(_count_lines.stats.cache_hits))
"""


def signatures():
    kernels = (each for each in gc.get_objects() if type(each).__name__ == "CPUDispatcher")
    return {(each.__name__, str(signature)) for each in kernels for signature in each.signatures}


def compiled_after_start(folder):
    catalog, random = catalog_in(folder, tail_bytes=1 << 30), Random(1)
    warm_up(catalog)
    warm = signatures()
    catalog.create("c", {"fields": ["title"]})
    for turn in range(5):
        documents = [generators.document(random, str(random.randrange(300))) for _ in range(100 * bool(turn))]
        Writer(catalog).add("c", list(map(stored, documents)), "replace")
        Writer(catalog).delete("c", filter={"n": turn})
        if turn < 4:
            sealing.seal(catalog, catalog.record("c"))
            merging.merge_once(catalog, "c", quiet=True)
        with catalog.snapshot("c") as snapshot:
            searcher, ids = snapshot.searcher, [each.id for each in snapshot.fetch(5)["documents"]]
            for _ in range(40):
                request = generators.request(random, ids, share=0.4) | {"include": INCLUDES}
                searcher.search(request | {"feedback": {"documents": 2, "terms": 2, "weight": 0.5}})
                hybrid(searcher, request | {"fusion": "rrf"}, VectorHits(ids, np.ones(len(ids))))
            document_vectors(searcher, {}, ids)
            rerank("the 北京", ["the cat", "北京"][:turn], 2, searcher, catalog.config)
            tune(Study(searcher, {}, [{"query": "cat", "relevant": dict.fromkeys(ids, 1)}]))
    return signatures() - warm


def test_other_processes_compile_for_a_first_start_and_it_loads_their_work(tmp_path):
    (tmp_path / "small_start.py").write_text(SMALL_START)
    paths = os.pathsep.join([str(tmp_path), *sys.path])
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "PYTHONPATH": paths}
    assert subprocess.check_output([sys.executable, "-m", "small_start"], env=environment, text=True) == "2\n"


def test_nothing_is_compiled_after_start_up(tmp_path):
    with multiprocessing.get_context("spawn").Pool(1) as fresh:  # other tests have compiled kernels here
        assert fresh.apply(compiled_after_start, [tmp_path]) == set()
