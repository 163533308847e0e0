import os
import socket

import pytest


def only_line(done):
    [line] = done.stderr.splitlines()
    return line


@pytest.mark.parametrize("arguments", [["query", "c", "x"], ["export", "c"], ["ingest", "c", "-"]])
def test_a_service_that_is_not_running_takes_one_line(cli, arguments):
    with socket.socket() as reserved:  # bound but not listening, so it refuses
        reserved.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{reserved.getsockname()[1]}"
        assert f"cannot reach {url}" in only_line(cli(*arguments, "--url", url, status=1, input=""))


def test_an_unknown_corpus_takes_one_line(cli, name):
    assert name in only_line(cli("query", name, "x", status=1))


@pytest.mark.parametrize("command", [["export"], ["query", "word"]])
def test_a_closed_pipe_takes_one_line(cli, client, name, command):
    client.create_corpus(name)
    client.add_documents(name, ["word"])
    reader, writer = os.pipe()
    os.close(reader)
    done = cli(command[0], name, *command[1:], stdout=writer, status=1)
    os.close(writer)
    assert "output was closed" in only_line(done)


def test_a_file_name_cannot_drive_the_terminal(cli, name, write):
    assert (
        "\\u001b]0;x\\u0007.jsonl" in cli("ingest", name, write("\x1b]0;x\x07.jsonl", "{"), status=1).stderr
    )


@pytest.mark.parametrize("content", ["{", "[]", '{"fields": [{}]}', '{"analyser": {}}'])
def test_a_bad_settings_file_is_named(cli, name, write, content):
    done = cli("ingest", name, write("a.md", "t"), "--settings", write("s.json", content), status=1)
    assert only_line(done).startswith("Error: s.json: ")
