"""Deleted documents leave the data folder of a running service."""

from tests.support import load
from tests.support.api import Api, Corpus
from tests.support.markers import marked, markers_in
from tests.support.server import Server, command, wait_until


def filled(api, name, numbers):
    corpus = api.create(name, fields=["title"])
    corpus.add(*map(marked, numbers))
    return corpus


def delete(corpus, numbers):
    corpus.post("delete", ids=[marked(number)["id"] for number in numbers])


def test_the_store_forgets_unasked_while_writes_never_pause(tmp_path):
    with Server(tmp_path) as server:
        api = Api(server.url)
        busy, dropped = filled(api, "c", range(2000)), filled(api, "dropped", range(2000, 4000))
        with load.running([load.Writer(name, [server.url]) for name in "xy"]):
            delete(busy, [7, 1500])
            api.ok("DELETE", dropped.path)
            wait_until(lambda: markers_in(tmp_path, "store.*") == set(range(2000)) - {7, 1500}, 60)
            wait_until(lambda: max(markers_in(tmp_path)) < 2000, 60)
        assert len(list((tmp_path / "index").iterdir())) == 1


def test_a_purge_leaves_nothing_in_any_file_and_changes_no_result(tmp_path):
    with Server(tmp_path) as server:
        corpus = filled(Api(server.url), "c", range(3000))
        corpus.change(analyzer={"language": "english"})
        corpus.add(*map(marked, range(3000, 3010)))  # these stay in the tail
        delete(corpus, [5, 3005])
        corpus.add(marked(4000, id=marked(6)["id"]))
        corpus.post("update-metadata", ids=[marked(7)["id"]], metadata={"value": None})
        before = corpus.info(), corpus.query("filler zqt8qz")["hits"]

        purged = corpus.post("purge")
        del purged["index_bytes"]
        assert (purged, corpus.query("filler zqt8qz")["hits"]) == before
        everything = {*range(3010), 4000}
        assert markers_in(tmp_path) == everything - {5, 3005}
        assert markers_in(tmp_path, parts="etfk") == everything - {5, 3005, 6}
        assert markers_in(tmp_path, parts="v") == everything - {5, 3005, 6, 7}

        corpus.post("delete", all=True)
        assert command("purge", "c", "--url", server.url).stdout == "Purged c, which has 0 documents.\n"
        assert not markers_in(tmp_path)


def test_a_purge_ends_while_writes_never_pause(tmp_path):
    with Server(tmp_path, tail_bytes=8000) as server:
        corpus = filled(Api(server.url), "c", range(2000))
        with load.running([load.Writer(name, [server.url]) for name in "xy"]):
            for number in range(5):
                delete(corpus, [number])
                corpus.post("purge")
                assert min(markers_in(tmp_path)) == number + 1


def test_only_the_full_key_purges(tmp_path):
    with Server(tmp_path, workers=1, api_key="full", read_key="read") as server:
        corpus = Corpus(Api(server.url), "absent")
        for key, status in (("read", 403), ("full", 404)):
            assert corpus.call("purge", headers={"Authorization": f"Bearer {key}"}).status_code == status


def test_other_replicas_purge_too_even_one_that_was_away(tmp_path, postgres):
    url = postgres.new_database()
    asked, running, away = (Server(tmp_path / name, workers=1, database_url=url) for name in "abc")
    with asked, running, away:
        corpus = filled(Api(asked.url), "c", range(3000))
        for each in (running, away):
            wait_until(lambda each=each: markers_in(each.data_dir, "*.segment") == set(range(3000)))
        away.kill()
        delete(corpus, [0])
        corpus.post("purge")
        assert markers_in(asked.data_dir) == set(range(1, 3000))
        away.start()
        for each in (running, away):
            assert Corpus(Api(each.url), "c").find("zqt0qz") == []
            wait_until(lambda each=each: markers_in(each.data_dir) == set(range(1, 3000)), 60)
