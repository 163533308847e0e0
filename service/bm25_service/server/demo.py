"""A small corpus to try the service on: the help pages of a made-up note-taking app."""

from contextlib import suppress

import msgspec

from bm25_service.corpora.catalog import Catalog
from bm25_service.corpora.writing.writer import Writer
from bm25_service.errors import CorpusExistsError

_PAGES = {
    "reset": ("account", 2025, "Reset a forgotten password on the login screen."),
    "policy": (
        "account",
        2023,
        "Password policy: a password needs twelve characters, and each password expires after a year.",
    ),
    "two-factor": (
        "account",
        2025,
        "Turn on two-factor login to protect your account even if your password leaks.",
    ),
    "locked": (
        "account",
        2024,
        "After five failed attempts to log in, the account is locked for ten minutes.",
    ),
    "invoice": (
        "billing",
        2024,
        "Download an invoice from the billing page. Invoices in the US include sales tax.",
    ),
    "refund": ("billing", 2022, "Write to us within thirty days for a full refund of your plan."),
    "card": ("billing", 2025, "Change the card or the billing address before your plan renews."),
    "offline": ("sync", 2024, "Notes that you edit offline sync as soon as the connection returns."),
    "conflict": (
        "sync",
        2023,
        "When two devices change the same note, sync keeps both versions and marks the conflict.",
    ),
    "err-42": (
        "sync",
        2025,
        "ERR_CONN_42 means that a proxy blocks the sync connection. Allow port 443 and try again.",
    ),
    "cache": ("sync", 2022, "If search misses recent notes, reset the local cache in the settings."),
    "export": ("notes", 2024, "Export your notes as Markdown or PDF, one notebook at a time or all at once."),
}


def add_demo(catalog: Catalog) -> None:
    documents = [
        (id, text, "{}", msgspec.json.encode({"topic": topic, "year": year}).decode())
        for id, (topic, year, text) in _PAGES.items()
    ]
    with suppress(CorpusExistsError):
        catalog.create("demo", {})
        Writer(catalog).add("demo", documents, "skip")
