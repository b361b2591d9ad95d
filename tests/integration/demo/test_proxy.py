import gzip
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

from holdfast.demo.tcp_relay import TcpRelay
from tests.support.proxy.connection import BandwidthLimiter, ProxyConnection
from tests.support.proxy.fault_proxy import FaultProxy
from tests.support.proxy.messages import ProxyReply


class Echo(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        self.server.received.append((self.path, body))
        reply = gzip.compress(b"got " + body)
        self.send_response(200)
        self.send_header("Content-Encoding", "gzip")
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    do_GET = do_POST

    def log_message(self, *_):
        pass


@contextmanager
def echo_server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Echo) as server:
        server.received = []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def server():
    with echo_server() as server:
        yield server


@pytest.fixture
def proxy(server):
    with FaultProxy(server.url) as proxy:
        yield proxy


@pytest.fixture
def client(proxy):
    with httpx.Client(base_url=proxy.url, trust_env=False, verify=False) as client:
        yield client


def test_requests_pass_through_on_one_connection_and_are_recorded(server, proxy, client):
    assert client.post("/a?x=1", content=b"one", headers={"X-Mark": "m"}).text == "got one"
    assert client.post("/b", content=iter([b"tw", b"o"])).text == "got two"

    assert server.received == [("/a?x=1", b"one"), ("/b", b"two")]
    first, second = proxy.requests
    assert (first.method, first.headers["x-mark"], first.request_size) == ("POST", "m", 3)
    assert (first.status, first.forwarded, second.connection) == (200, True, first.connection)
    assert proxy.seen("/b", "post") == [second]


def test_a_cut_link_refuses_connections_until_it_is_restored(proxy, client):
    for _ in range(3):
        assert client.get("/").status_code == 200
        proxy.cut()
        with pytest.raises(httpx.ConnectError):
            client.get("/")
        proxy.restore()


def test_a_lost_reply_reached_the_server_and_a_lost_request_did_not(server, proxy, client):
    proxy.lose_next_reply(path="/push", method="POST")
    proxy.lose_next_request(path="/other")
    client.get("/push")
    for path in ("/push", "/other"):
        with pytest.raises(httpx.RemoteProtocolError):
            client.post(path, content=b"first")
        client.post(path, content=b"again")

    assert server.received[1:] == [("/push", b"first"), ("/push", b"again"), ("/other", b"again")]


def test_answers_come_in_order_and_in_the_servers_place(server, proxy, client):
    proxy.unavailable(retry_after=7, count=2)
    proxy.portal(count=1)
    proxy.redirect(f"{proxy.url}/terms", count=1)
    proxy.demand_proxy_password(count=1)
    proxy.answer(200, count=1)
    replies = [client.get("/") for _ in range(6)]

    assert [reply.status_code for reply in replies] == [503, 503, 200, 302, 407, 200]
    assert replies[0].headers["retry-after"] == "7"
    assert "<html>" in replies[2].text
    assert replies[5].content == b""
    assert server.received == []
    assert client.get("/").text == "got "


def test_a_fault_can_skip_requests_and_be_removed(proxy, client):
    fault = proxy.unavailable(skip=1)
    assert [client.get("/").status_code for _ in range(3)] == [200, 503, 503]
    fault.remove()
    assert (client.get("/").status_code, fault.hits) == (200, 2)


def test_a_reply_is_rewritten_uncompressed(proxy, client):
    proxy.rewrite(
        lambda reply: ProxyReply(201, reply.headers, reply.body.replace(b"got", b"mislaid"))
    )
    reply = client.post("/", content=b"it")
    assert (reply.status_code, reply.text) == (201, "mislaid it")


def test_only_large_bodies_are_refused(server, proxy, client):
    proxy.refuse_above(1000)
    assert client.post("/", content=bytes(1000)).status_code == 200
    refused = client.post("/", content=bytes(1001))
    assert (refused.status_code, len(server.received)) == (413, 1)
    assert "<html>" in refused.text


def test_uploads_are_dropped_by_the_bytes_sent_across_requests(server, proxy, client):
    proxy.drop_every(250)
    for _ in range(2):
        client.post("/", content=bytes(100))
        client.post("/", content=bytes(100))
        with pytest.raises(httpx.TransportError):
            client.post("/", content=bytes(100))
    assert len(server.received) == 4


def test_a_silent_reply_starts_and_never_ends(proxy, client):
    proxy.go_silent(count=1)
    with client.stream("GET", "/", timeout=60) as reply, pytest.raises(httpx.ReadTimeout):
        # Only the body is given little time, so a busy machine cannot fail the wait for the head.
        reply.request.extensions["timeout"]["read"] = 0.5
        reply.read()
    assert client.get("/").text == "got "


def test_a_dripping_reply_is_ended_by_a_cut(proxy, client):
    proxy.drip(0.001, count=1)
    assert client.post("/", content=b"slowly").text == "got slowly"
    proxy.drip(60)
    with client.stream("GET", "/") as reply:
        proxy.cut()
        with pytest.raises(httpx.RemoteProtocolError):
            reply.read()


def test_hooks_run_on_either_side_of_the_server(server, proxy, client):
    calls = []
    proxy.before_forwarding(lambda request: calls.append((request.body, len(server.received))))
    proxy.before_replying(lambda request: (calls.append(len(server.received)), proxy.cut()))
    with pytest.raises(httpx.TransportError):
        client.post("/", content=b"x")
    assert calls == [(b"x", 0), 1]


def test_a_held_request_still_arrives_after_its_client_gave_up(server, proxy, client):
    release = threading.Event()
    held = proxy.before_forwarding(lambda _: release.wait(), count=1)
    with pytest.raises(httpx.ReadTimeout):
        client.post("/late", timeout=0.2)
    assert held.wait()
    client.post("/cancel")
    arrived = proxy.before_replying(lambda _: None, path="/late")
    release.set()
    assert arrived.wait()
    assert [path for path, _ in server.received] == ["/cancel", "/late"]


def test_another_server_can_take_the_address_and_a_stopped_one_is_a_bad_gateway(proxy, client):
    client.get("/old")
    with echo_server() as other:
        proxy.retarget(other.url)
        client.get("/new")
        assert other.received == [("/new", b"")]
        proxy.drop_connections()
    assert client.get("/").status_code == 502


def test_only_plain_http_on_loopback_is_a_target(server):
    for url in (server.url.replace("http", "https"), "http://", "not an address"):
        with pytest.raises(ValueError, match="loopback"):
            FaultProxy(url)


def test_a_request_that_names_another_server_still_goes_to_the_target(server, proxy):
    with echo_server() as other, httpx.Client(proxy=proxy.url, trust_env=False) as client:
        client.get(f"{other.url}/a?b")
    assert (server.received, other.received) == ([("/a?b", b"")], [])


def test_latency_is_paid_per_request_and_again_per_connection(proxy, client, monkeypatch):
    pauses = []
    monkeypatch.setattr(ProxyConnection, "_pause", lambda _, seconds: pauses.append(seconds))
    proxy.shape(latency=10)
    client.get("/")
    client.get("/")
    assert sum(pauses) == 30


def test_transfers_queue_for_one_shared_bandwidth(monkeypatch):
    monkeypatch.setattr("tests.support.proxy.connection.time.monotonic", lambda: 5.0)
    lane = BandwidthLimiter(bytes_per_second=100)
    assert [lane.seconds_for(50), lane.seconds_for(200)] == [0.5, 2.5]


def test_the_demos_relay_loses_one_reply_and_stays_down_until_restored(server):
    with TcpRelay(server.url) as relay, httpx.Client(base_url=relay.url, trust_env=False) as client:
        relay.cut_before_reply("/push")
        assert client.post("/check", content=b"a").text == "got a"
        with pytest.raises(httpx.TransportError):
            client.post("/push", content=b"b")
        assert relay.is_cut
        assert server.received == [("/check", b"a"), ("/push", b"b")]
        relay.restore()
        assert client.post("/push", content=b"c").text == "got c"
