"""Replicas on one database, behind the nginx of docker-compose.yml."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress

import yaml

from bm25_service.corpora.holds import HOLDS
from tests.support.api import ROOT
from tests.support.nginx import nginx_with
from tests.support.server import files_under


def proxy_configuration():
    compose = yaml.safe_load((ROOT / "docker-compose.yml").read_text())
    return compose["configs"]["proxy"]["content"].replace("$$", "$")


@contextmanager
def behind_proxy(replicas):
    """Start the replicas, and give the proxy's URL."""

    def servers(found):
        return "".join(f"\nserver 127.0.0.1:{each.port}{found[1]}" for each in replicas)

    with ExitStack() as stack:
        with ThreadPoolExecutor() as threads:
            list(threads.map(stack.enter_context, replicas))
        configuration = re.sub(r"(?:\s*server replica-\d:8000(.*;))+", servers, proxy_configuration())
        yield stack.enter_context(nginx_with(configuration))


def held_count(data_dir):
    return len(list(data_dir.glob(f"{HOLDS}/*")))


def held_bytes(data_dir):
    """The index's files, and the index in memory of each corpus that has none."""
    files = files_under(data_dir / "index", "*.segment")
    with_files = {path.parent.name.partition("-")[0] for path in files}
    total = 0
    for path in files + [hold for hold in data_dir.glob(f"{HOLDS}/*") if hold.name not in with_files]:
        with suppress(FileNotFoundError):
            total += path.stat().st_size
    return total
