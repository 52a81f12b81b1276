"""A stand-in for an OSRM server, on loopback. Its streets run east-west and north-south."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from app.geo import distance_m


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.paths.append(self.path)
        server.answering.wait()
        ends = urlsplit(self.path).path.rsplit("/", 1)[1].split(";")
        origin, target = ([float(number) for number in end.split(",")] for end in ends)
        corner = [target[0], origin[1]]
        metres = distance_m(*origin, *corner) + distance_m(*corner, *target)
        route = {
            "duration": metres / server.metres_per_second,
            "distance": metres,
            "geometry": {"type": "LineString", "coordinates": [origin, corner, target]},
        }
        status, body = server.fault or (200, json.dumps({"code": "Ok", "routes": [route]}))
        with suppress(ConnectionError):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


@contextmanager
def mock_osrm():
    """Set its `metres_per_second` or its `fault` (status, body), or clear `answering` to stall."""
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.metres_per_second, server.fault, server.paths = 1.3, None, []
        server.answering = threading.Event()
        server.answering.set()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.answering.set()
            server.shutdown()
