"""Shutting down, metrics, limits and proxies."""

import json
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from urllib.request import urlopen

import httpx
import pytest
from fastapi.testclient import TestClient
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import select

from holdfast.domain.link_state import LinkState
from holdfast.protocol.messages import API
from holdfast.server.api.app import create_app
from holdfast.server.api.throttle import WINDOW_SECONDS, RequestThrottle
from holdfast.server.config import change_config
from holdfast.server.office import Office
from holdfast.server.records import feed
from holdfast.server.running.setup import init_office
from holdfast.server.storage import tables
from holdfast.server.storage.database import Database, StorageBusy
from holdfast.sync.link import LinkFault, OfficeConnection
from tests.integration.server.api import PASSWORD, Town, code_of
from tests.support.commands import ServerProcess

TOKEN = "an-invented-token-for-metrics"
SCRAPER = {"Authorization": f"Bearer {TOKEN}"}


@pytest.fixture
def folder(tmp_path):
    init_office(tmp_path / "office", "Ada", PASSWORD)
    change_config(tmp_path / "office", metrics_token=TOKEN)
    return tmp_path / "office"


def samples(reply):
    families = text_string_to_metric_families(reply.raise_for_status().text)
    return {(s.name, *s.labels.values()): s.value for each in families for s in each.samples}


def refuses_connections(port):
    try:
        urlopen(f"http://127.0.0.1:{port}{API}/health", timeout=0.5).close()
    except OSError:
        return True
    return False


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM")
def test_workers_are_counted_together_and_finish_their_requests_on_a_signal(folder):
    body = json.dumps({"name": "Ada", "password": PASSWORD, "device": "laptop"}).encode()
    with ServerProcess(folder, "--workers", 2) as server:
        for _ in range(20):
            urlopen(f"{server.url}{API}/office").close()
        figures = samples(httpx.get(f"{server.url}{API}/metrics", headers=SCRAPER))
        assert figures["holdfast_requests_total", "read_office", "200"] == 20

        wrong = {"name": "Nobody", "password": PASSWORD, "device": "laptop"}
        proxied = {"X-Forwarded-For": "203.0.113.7"}
        httpx.post(f"{server.url}{API}/sign-in", json=wrong, headers=proxied, timeout=60)
        with Office.open(folder) as office, office.database.reading() as connection:
            assert connection.scalar(select(tables.attempts.c.address)) == "203.0.113.7"

        with socket.create_connection(("127.0.0.1", server.port), 60) as laptop:
            laptop.sendall(
                f"POST {API}/sign-in HTTP/1.1\r\nHost: office\r\nExpect: 100-continue\r\n"
                f"Content-Length: {len(body)}\r\n\r\n".encode()
            )
            assert b" 100 " in laptop.recv(1000)
            server.process.terminate()
            while not refuses_connections(server.port):
                time.sleep(0.02)
            laptop.sendall(body)
            assert b" 200 " in laptop.recv(1000)
        server.process.wait(60)


def test_metrics_need_their_token_and_outlive_the_database(folder, monkeypatch):
    def out_of_reach(_database):
        raise StorageBusy

    with Office.open(folder) as office:
        client = TestClient(create_app(office))
        assert (
            client.get(f"{API}/metrics", headers={"Authorization": "Bearer x"}).status_code == 401
        )
        client.get(f"{API}/Mice-at-the-bakery")
        reply = client.get(f"{API}/metrics", headers=SCRAPER)
        assert "Mice" not in reply.text
        assert samples(reply)["holdfast_history_position",] > 0
        assert samples(reply)["holdfast_last_backup_timestamp_seconds",] == 0

        monkeypatch.setattr(Database, "reading", out_of_reach)
        assert client.get(f"{API}/health").status_code == 503
        figures = samples(client.get(f"{API}/metrics", headers=SCRAPER))
        assert (figures["holdfast_database_up",], figures["holdfast_file_store_up",]) == (0, 1)


def test_one_callers_flood_holds_up_nobody_else_and_a_laptop_takes_it_as_busy(folder):
    town, now = Town(folder), [0.0]
    town.client = TestClient(create_app(town.office, RequestThrottle(1, lambda: now[0])))
    town.sam.check()
    replies = [town.ines.request("GET", "changes") for _ in range(WINDOW_SECONDS + 2)]
    assert [each.status_code for each in replies[-2:]] == [200, 429]
    assert code_of(replies[-1]) == "too-many-requests"
    made_up = [{"Authorization": f"Bearer {number}"} for number in range(WINDOW_SECONDS)]
    assert [town.client.get(f"{API}/health", headers=h) for h in made_up][-1].status_code == 429
    town.sam.check()

    refused = httpx.Response(429, headers=replies[-1].headers, content=replies[-1].content)
    with pytest.raises(LinkFault) as raised:
        OfficeConnection("http://127.0.0.1", httpx.MockTransport(lambda _: refused)).send(
            "GET", "/sites", None
        )
    assert (raised.value.state, raised.value.retry_after) == (LinkState.BUSY, 5)

    now[0] += WINDOW_SECONDS
    town.ines.check()
    town.office.close()


def test_a_swamped_server_says_busy_at_once_and_finishes_what_it_took(folder, monkeypatch):
    town, go_on, read_changes = Town(folder), threading.Event(), feed.read_changes

    def held_up(*arguments, **options):
        go_on.wait(120)
        return read_changes(*arguments, **options)

    monkeypatch.setattr(feed, "read_changes", held_up)
    with ThreadPoolExecutor(100) as pool:
        asked = [pool.submit(town.ines.request, "GET", "changes") for _ in range(100)]
        first = next(as_completed(asked)).result()
        go_on.set()
    assert (code_of(first), first.headers["Retry-After"]) == ("busy", "1")
    assert {each.result().status_code for each in asked} == {200, 503}
    town.close()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows sets no limit on open sockets.")
def test_a_server_keeps_more_connections_than_its_shell_allowed_files(folder):
    program = [sys.executable, "-m", "holdfast", "server", "run", folder, "--port", "0"]
    limited = ["sh", "-c", 'ulimit -Sn 64 && exec "$@"', "sh", *program]
    with ExitStack() as stack:
        server = stack.enter_context(subprocess.Popen(limited, stderr=subprocess.PIPE, text=True))
        stack.callback(server.kill)
        port = int(next(each for each in server.stderr if "Serving at" in each).rpartition(":")[2])
        for _laptop in range(100):
            kept = stack.enter_context(socket.create_connection(("127.0.0.1", port), 60))
            kept.sendall(f"GET {API}/office HTTP/1.1\r\nHost: office\r\n\r\n".encode())
            assert kept.recv(1000).startswith(b"HTTP/1.1 200")
