"""A relay in front of a local S3 server that counts requests, delays them, and spoils some."""

import re
import socket
import socketserver
import threading
import time
from contextlib import suppress
from urllib.parse import unquote, urlsplit

_REQUEST = re.compile(rb"(GET|PUT|HEAD|DELETE|POST) (\S+) HTTP/1\.1\r\n")


def reply(status, body):
    return f"HTTP/1.1 {status} Spoilt\r\nContent-Length: {len(body)}\r\nConnection: close\r\n\r\n{body}".encode()


def error_reply(status, code):
    return reply(status, f"<Error><Code>{code}</Code><Message>{code}</Message></Error>")


class Relay(socketserver.ThreadingTCPServer):
    """`spoil(method, path)` gives None to pass a request on, or bytes to answer with before hanging up."""

    daemon_threads = True
    request_queue_size = 256

    def __init__(self, endpoint, delay=0.0, tls=None):
        super().__init__(("127.0.0.1", 0), _Connection)
        target = urlsplit(endpoint)
        self.target, self.delay = (target.hostname, target.port), delay
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.endpoint = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_address[1]}"
        self.requests = []
        self.spoil = lambda method, path: None

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Connection(socketserver.BaseRequestHandler):
    def handle(self):
        with suppress(OSError), socket.create_connection(self.server.target) as upstream:
            for end in (self.request, upstream):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=self._pass_answers, args=[upstream], daemon=True).start()
            while (data := self.request.recv(1 << 16)) and self._admit(data):
                upstream.sendall(data)
            upstream.shutdown(socket.SHUT_RDWR)

    def _admit(self, data):
        if not (start := _REQUEST.match(data)):
            return True
        request = start[1].decode(), unquote(start[2].decode())
        self.server.requests.append(request)
        time.sleep(self.server.delay)
        if (answer := self.server.spoil(*request)) is not None:
            self.request.sendall(answer)
        return answer is None

    def _pass_answers(self, upstream):
        with suppress(OSError):
            while data := upstream.recv(1 << 16):
                self.request.sendall(data)
        with suppress(OSError):
            self.request.shutdown(socket.SHUT_RDWR)
