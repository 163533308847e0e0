"""The internals of gunicorn that server/worker.py relies on. A rename would otherwise fail in silence."""

import inspect

import pytest
from gunicorn.arbiter import Arbiter
from gunicorn.asgi.protocol import ASGIProtocol, BodyReceiver
from gunicorn.workers.base import Worker
from gunicorn.workers.gasgi import ASGIWorker


@pytest.mark.parametrize(
    ("owner", "code"),
    [
        (ASGIProtocol, "def _arm_keepalive_timer(self)"),
        (ASGIProtocol, "def _keepalive_timeout(self)"),
        (ASGIProtocol, "self.worker = worker"),
        (ASGIProtocol, "self._current_request = None"),
        (ASGIProtocol, "self._body_receiver = BodyReceiver("),
        (ASGIProtocol, "self.transport = transport"),
        (ASGIProtocol, "await flow_control.drain()"),
        (ASGIProtocol, "'asgi_disconnect_grace_period'"),
        (ASGIWorker, "for sock in self.sockets"),
        (BodyReceiver, "self._complete = True"),
        (ASGIWorker, "def init_process(self)"),
        (ASGIWorker, "async def _shutdown(self)"),
        (ASGIWorker, "await self._shutdown()"),
        (ASGIWorker, "lambda: ASGIProtocol(self)"),
        (Worker, "self.age = age"),
        (Arbiter, "self.manage_workers()"),
    ],
)
def test_gunicorn_has_what_the_worker_relies_on(owner, code):
    is_there = code in inspect.getsource(owner)
    assert is_there, f"gunicorn's {owner.__name__} no longer has `{code}`: adapt server/worker.py"
