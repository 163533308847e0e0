"""Prometheus metrics. Any worker can report the sum over all of them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate

from prometheus_client import CollectorRegistry, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.utils import floatToGoString

from bm25_service.api.request_counts import BUCKET_BOUNDS, RequestCounts, Series
from bm25_service.corpora.catalog import Catalog
from bm25_service.indexer.deaths import death_count


class Metrics:
    def __init__(self, catalog: Catalog, requests: RequestCounts) -> None:
        self._catalog = catalog
        self.requests = requests

    def report(self) -> bytes:
        registry = CollectorRegistry()
        registry.register(self)
        return generate_latest(registry)

    def collect(self) -> Iterator[Metric]:
        all_series = list(self.requests.of_all_workers())
        yield _requests_answered(all_series)
        yield _times_to_answer(all_series)
        corpora = self._catalog.records()
        yield GaugeMetricFamily("bm25_corpora", "Corpora.", len(corpora))
        yield GaugeMetricFamily(
            "bm25_documents", "Documents in all corpora.", sum(each.documents for each in corpora)
        )
        held = self._catalog.held(corpora)
        yield GaugeMetricFamily(
            "bm25_corpora_held", "Corpora that this replica keeps an index of.", len(held)
        )
        behind = sum(each.visible < each.head or each.next_settings is not None for each in held)
        yield GaugeMetricFamily(
            "bm25_corpora_indexing", "Corpora with a write or change that awaits the indexer.", behind
        )
        yield GaugeMetricFamily(
            "bm25_disk_free_bytes", "Room left for the data folder.", self._catalog.disk.free_bytes()
        )
        deaths = death_count(self._catalog.config.data_dir)
        yield CounterMetricFamily("bm25_indexer_deaths", "Times that the indexer has died.", deaths)


def _requests_answered(all_series: list[Series]) -> Metric:
    totals: Counter[tuple[str, str]] = Counter()
    for series in all_series:
        totals[series.endpoint, str(series.status)] += sum(series.buckets)
    family = CounterMetricFamily("bm25_requests", "Requests answered.", labels=["endpoint", "status"])
    for labels, total in sorted(totals.items()):
        family.add_metric(labels, total)
    return family


def _times_to_answer(all_series: list[Series]) -> Metric:
    by_endpoint: defaultdict[str, list[Series]] = defaultdict(list)
    for series in all_series:
        by_endpoint[series.endpoint].append(series)
    family = HistogramMetricFamily("bm25_request_seconds", "Time to answer.", labels=["endpoint"])
    for endpoint, group in sorted(by_endpoint.items()):
        counts = [sum(bucket) for bucket in zip(*(series.buckets for series in group), strict=True)]
        buckets = list(zip(map(floatToGoString, BUCKET_BOUNDS), accumulate(counts), strict=True))
        family.add_metric([endpoint], buckets, sum(series.seconds for series in group))
    return family
