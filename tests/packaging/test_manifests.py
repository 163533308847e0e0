import re

import yaml

from bm25_service.api.routes import routed_app
from tests.support.api import ROOT
from tests.support.cluster import proxy_configuration


def directives(configuration):
    """Its lines without comments, and with one that stands for all the replicas."""
    lines = re.sub(r"#.*|(replica|bm25)-\d", "", configuration).splitlines()
    return list(dict.fromkeys(filter(None, map(str.strip, lines))))


def test_the_kubernetes_proxy_is_that_of_the_compose_file_and_knows_every_replica():
    manifest = yaml.safe_load_all((ROOT / "examples/kubernetes/replicas.yaml").read_text())
    objects = {(each["kind"], each["metadata"]["name"]): each for each in manifest}
    configuration = objects["ConfigMap", "bm25-proxy"]["data"]["default.conf"]
    assert directives(configuration) == directives(proxy_configuration())
    pods = [f"bm25-{number}" for number in range(objects["StatefulSet", "bm25"]["spec"]["replicas"])]
    assert re.findall(r"server (\S+):8000", configuration) == pods
    for pod in pods:
        assert list(objects["Service", pod]["spec"]["selector"].values()) == [pod]


def test_the_proxy_sends_every_reading_post_on_to_another_replica():
    (repeated,) = re.findall(r"location ~ (\S+)", proxy_configuration())
    app = routed_app()
    for rule in app.url_map.iter_rules():
        if "POST" in rule.methods and rule.rule != "/v1/tokens":  # which the client repeats by itself
            reads = app.view_functions[rule.endpoint].operation.kind in ("search", "read", "batch")
            assert bool(re.match(repeated, rule.rule)) == reads, rule.rule
