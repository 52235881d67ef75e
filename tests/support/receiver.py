"""A web server on loopback that stands for the operator's own: it takes posts, and gives keys."""

import json
import ssl
import subprocess
import threading
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import standardwebhooks

from tests.support import needs

SECRET = "whsec_" + b64encode(b"a secret of thirty-two bytes ...").decode()


class Receiver(ThreadingHTTPServer):
    """Posts are kept as `attempts`, and those that it answered with 200 also as `taken`."""

    def __init__(self, status=200, document=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.status, self.document = status, document
        self.headers = {"Location": "/elsewhere"}
        self.attempts, self.taken, self.gets = [], [], 0
        self.may_answer = threading.Event()
        self.may_answer.set()
        self.url = "http://{}:{}/hook".format(*self.server_address)

    def secure(self, folder):
        """Serve HTTPS, and give the self-signed certificate."""
        make = "req -x509 -newkey ed25519 -nodes -subj /CN=test -keyout key.pem -out cert.pem"
        command = [
            needs.program("openssl"),
            *make.split(),
            "-addext",
            "subjectAltName=IP:127.0.0.1",
        ]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(folder / "cert.pem", folder / "key.pem")
        self.socket = context.wrap_socket(self.socket, server_side=True)
        self.url = self.url.replace("http", "https")
        return folder / "cert.pem"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.may_answer.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A daemon that was killed has hung up."""

    def table(self, **keys):
        keys = {"url": self.url, "secret": SECRET, **keys}
        return "[[webhook]]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in keys.items())

    def messages(self):
        """Each is checked by the library that the specification's authors publish."""
        return [standardwebhooks.Webhook(SECRET).verify(*each) for each in self.taken]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.gets += 1
        self.server.may_answer.wait()
        self._answer(self.server.status, json.dumps(self.server.document).encode())

    def do_POST(self):
        post = self.rfile.read(int(self.headers["Content-Length"])), dict(self.headers)
        self.server.attempts.append(post)
        self.server.may_answer.wait()
        if (status := self.server.status) == 200:
            self.server.taken.append(post)
        self._answer(status, b"")

    def _answer(self, status, body):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        for header in self.server.headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
