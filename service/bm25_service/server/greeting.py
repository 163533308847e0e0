"""What `serve` prints once it answers: where it is, who may call, and how to try it."""

import shlex
import sys
from pathlib import Path
from urllib.parse import urlencode

from bm25_service.api.access import Access


def greeting(url: str, data_dir: Path, access: Access, demo: bool) -> str:
    lines = [f"Serving {data_dir} at {url}, with the API reference at {url}/docs", _who_may_call(access)]
    if sys.stdout.isatty():  # any other output ends up in a log, where no key belongs
        lines.append(f"Playground: {_playground_link(url, access)}")
    if demo:
        query = """/v1/corpora/demo/query -d '{"query": "reset password"}'"""
        lines.append(f"Try:  curl{_key_option(access)} {url}{query}")
    return "\n".join(lines)


def _who_may_call(access: Access) -> str:
    if access.key_file:
        return f"The API key is in {access.key_file}."
    if access.full_keys:
        return "The API key is the one that you set."
    if access.is_local_demo:
        return (
            "The demo needs no key: every user of this machine can read and change every corpus in that "
            "folder. Put no proxy in front of it. For real data, serve without --demo."
        )
    return "No key is needed (--no-auth): all who can connect can read and change every corpus."


def _playground_link(url: str, access: Access) -> str:
    """A browser does not send the fragment. A key that the operator set is theirs, and is never shown."""
    return f"{url}/#{urlencode({'key': access.full_keys[0]})}" if access.key_file else f"{url}/"


def _key_option(access: Access) -> str:
    key = f"$(cat {shlex.quote(str(access.key_file))})" if access.key_file else "$BM25_API_KEY"
    return f' -H "Authorization: Bearer {key}"' if access.full_keys else ""
