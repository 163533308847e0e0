"""Measure and tune rankings on judged queries."""

from flask import Blueprint

from bm25_service.api.context import catalog, check_may_write
from bm25_service.api.operations import Operation
from bm25_service.api.schemas.answers import EvaluationSchema, TuningSchema
from bm25_service.api.schemas.corpora import StoredDefaultsSchema
from bm25_service.api.schemas.studies import EvaluateRequestSchema, TuneRequestSchema
from bm25_service.corpora.waiting import then
from bm25_service.documents import Json
from bm25_service.features.relevance import evaluation, tuning
from bm25_service.features.relevance.study import Study

blueprint = Blueprint("tuning", __name__, url_prefix="/v1/corpora/<name>")

_STORABLE_KEYS = StoredDefaultsSchema().declared_fields.keys()
_EXAMPLE = {"judgments": [{"query": "forgot my password", "relevant": {"reset": 2, "locked": 1}}]}


@blueprint.post("/evaluate")
@Operation(EvaluateRequestSchema, EvaluationSchema, example=_EXAMPLE, kind="study")
def evaluate(name: str, body: Json) -> Json:
    """Measure the ranking on judged queries.

    The metrics are trec_eval's, on hits in the order that `query` gives. A query without hits counts as 0.
    Where judgments have `vector_hits`, it measures the ranking of `hybrid`, and each of its legs beside it.
    """
    return evaluation.evaluate(_study(name, body), overrides=body.keys() & _STORABLE_KEYS)


@blueprint.post("/tune")
@Operation(TuneRequestSchema, TuningSchema, example=_EXAMPLE, kind="study", problems=[507])
def tune(name: str, body: Json) -> Json:
    """Find the k1, b, `count_repeats`, field weights and feedback that rank best.

    Where judgments have `vector_hits`, it tunes the ranking of `hybrid`, and also finds `alpha` and `fusion`.

    The search is checked by five-fold cross-validation. Unless a paired test on the held-out queries shows
    a gain, `best` holds the present settings. It can take minutes, and does not hold up other callers.
    """
    apply = body.pop("apply", False)
    if apply:
        check_may_write()
    result = tuning.tune(_study(name, body))
    given = {key: value for key, value in body.items() if key in _STORABLE_KEYS}
    result["best"] = given | result["best"]
    result["applied"] = apply and result["verdict"] == "improved"
    if result["applied"]:
        return then(lambda: catalog().change(name, {"defaults": result["best"]}), lambda _: result)
    return result


def _study(name: str, body: Json) -> Study:
    judgments = body.pop("judgments")
    with catalog().snapshot(name) as snapshot:
        return Study(snapshot.searcher, body, judgments)
