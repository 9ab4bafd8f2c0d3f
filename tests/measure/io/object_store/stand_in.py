"""A stand-in for Cloud Storage's XML API, written from its documentation: get, put, delete, list and compose.

Usage: stand_in.py FOLDER [FAULT]. It writes its port to FOLDER/port and each request to FOLDER/requests.
Faults: flaky (every fifth request gets 503), denies (403, repeating the request's headers), damages (the
later composed objects lose a bit), reverses (pages come in the wrong order), once:STATUS:CODE (the first
request of each method gets that error), and always:STATUS:CODE (every request gets it).
"""
import itertools
import pathlib
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, quote_plus, unquote, urlsplit
from xml.etree import ElementTree

folder = pathlib.Path(sys.argv[1])
fault = sys.argv[2] if len(sys.argv) > 2 else ""
objects = {f"own/{i}": b"%d" % i * 50 for i in range(80)}
counter = itertools.count(1)
requests_by_method = {method: itertools.count() for method in ("GET", "PUT", "DELETE")}


def listing(query):
    after = query.get("continuation-token", query.get("start-after", ""))
    keys = sorted(key for key in list(objects) if key.startswith(query["prefix"]) and key > after)
    page = keys[:30]
    entries = [f"<Contents><Key>{quote_plus(key)}</Key><Size>{len(objects[key])}</Size></Contents>" for key in page]
    more = f"<IsTruncated>true</IsTruncated><NextContinuationToken>{page[-1]}</NextContinuationToken>" if keys[30:] else ""
    body = "".join(reversed(entries) if fault == "reverses" else entries)
    return f"<ListBucketResult><EncodingType>url</EncodingType>{more}{body}</ListBucketResult>".encode()


def compose(key, body):
    names = [name.text for name in ElementTree.fromstring(body).findall("Component/Name")]
    if not 1 <= len(names) <= 32:
        return 400, b"<Error><Code>InvalidArgument</Code></Error>"
    if any(name not in objects for name in names):
        return 404, b"<Error><Code>NoSuchKey</Code></Error>"
    joined = bytearray(b"".join(objects[name] for name in names))
    if fault == "damages" and len(names) > 2:
        joined[-1] ^= 1
    objects[key] = bytes(joined)
    return 200, b""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self, key, query, body):
        if fault == "flaky" and next(counter) % 5 == 0 and key.endswith(("1", "2")):
            return 503, b"<Error><Code>SlowDown</Code></Error>"
        if fault.startswith("always:") or (fault.startswith("once:") and next(requests_by_method[self.command]) == 0):
            _, status, code = fault.split(":")
            return int(status), f"<Error><Code>{code}</Code></Error>".encode()
        if fault == "denies":
            return 403, f"<Error><Code>AccessDenied</Code><Message>{self.headers}</Message></Error>".encode()
        if self.command == "PUT" and "compose" in query:
            return compose(key, body)
        if self.command == "PUT":
            objects[key] = body
            return 200, b""
        if "list-type" in query:
            return 200, listing(query)
        if key not in objects:
            return 404, b"<Error><Code>NoSuchKey</Code></Error>"
        if self.command == "GET":
            return 200, objects[key]
        del objects[key]
        return 204, b""

    def serve(self):
        url = urlsplit(self.path)
        key = unquote(url.path).split("/", 2)[2]
        query = {name: values[0] for name, values in parse_qs(url.query, keep_blank_values=True).items()}
        status, body = self.answer(key, query, self.rfile.read(int(self.headers.get("Content-Length", 0))))
        with open(folder / "requests", "a") as log:
            log.write(f"{status} {self.command} {key}\n")
        self.send_response(status)
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_PUT = do_DELETE = serve

    def log_message(self, *_):
        pass


ThreadingHTTPServer.request_queue_size = 128
server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
(folder / "port").write_text(f"{server.server_port}\n")
server.serve_forever()
