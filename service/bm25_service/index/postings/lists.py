"""How posting lists are stored. They hold integer counts only, so they serve every k1, b, IDF and formula.

There is a list for each id of the vocabulary and each field. Its *number* is field x the count of ids + id.

A term's main form is in most of the term's documents, with the same tf, so a list of its own would nearly
repeat the term's. Its list holds only the *exceptions*: the documents in which the term has another form.
There the list stores the main form's tf + 1, so that 1 says "the term is here, but never in its main form".
"""

from typing import NamedTuple

from bm25_service.index.postings.dense import DenseLists
from bm25_service.index.postings.sparse import SparseLists
from bm25_service.jit import Array

KEY, TF = range(2)  # the columns of `large_tfs`
KEY_SHIFT = 32  # a key is the list's number, shifted by this, plus the doc


class Postings(NamedTuple):
    sparse: SparseLists
    dense: DenseLists
    large_tfs: Array  # [posting, KEY or TF], by key, for the tfs that their lists have too few bits for
    largest_sparse_tf: Array  # one number, which no tf of a sparse list exceeds
