"""A receiver of webhooks on loopback, which verifies each with the standard's own library."""

import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from standardwebhooks import Webhook, WebhookVerificationError


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "Waited in vain"
        time.sleep(0.02)
    return found


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        receiver, body = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        try:
            message = Webhook(receiver.secret).verify(body, dict(self.headers))
        except WebhookVerificationError:
            return self.send_error(401)
        said = {"id": self.headers["webhook-id"], "path": self.path, "host": self.headers["host"]}
        # Taken first, since a test that sees the try may put another in its place.
        answering = receiver.answering
        receiver.tries.append(message | said)
        answering.wait(60)
        if receiver.status:
            self.send_response(receiver.status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
        return None

    def log_message(self, *_words):
        pass


class ReceivingServer(ThreadingHTTPServer):
    """For ``with``. It answers with ``status``, or hangs up if that is None, once ``answering``."""

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://localhost:{self.server_port}/hook"
        self.secret, self.status, self.tries = "whsec_bm9uZQ==", 204, []
        self.answering = threading.Event()
        self.answering.set()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def told(self):
        return [(each["type"], *each["data"]["ids"]) for each in self.tries]

    def __exit__(self, *_error):
        self.answering.set()
        self.shutdown()
        self.server_close()
