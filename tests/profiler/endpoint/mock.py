"""A small OpenAI-compatible endpoint on loopback, which a test can make misbehave."""

import json
import ssl
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

DONE = b"data: [DONE]\n\n"


def event(**fields):
    return b"data: " + json.dumps(fields).encode() + b"\n\n"


def text(content, **more):
    return event(choices=[{"delta": {"content": content} | more}])


def ending(reason="length", **usage):
    stop = event(choices=[{"delta": {}, "finish_reason": reason}])
    return stop + (event(choices=[], usage=usage) if usage else b"") + DONE


class Call(BaseHTTPRequestHandler):
    """One request, with the means to answer it."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        self.body = json.loads(raw)
        self.words = len(self.body["messages"][0]["content"].split())
        self.asked = self.body.get("max_tokens") or self.body["max_completion_tokens"]
        self.is_trial = self.asked == 16
        self.number = len(self.server.calls)
        self.seen = {
            "path": self.path,
            "key": self.headers["Authorization"],
            "port": self.client_address[1],
            "body": self.body,
            "up": len(raw),
            "down": 0,
            "time_s": time.perf_counter(),
        }
        self.server.calls.append(self.seen)
        with suppress(OSError):
            self.server.behave(self)

    def stream(self, parts, *, end=True):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for part in parts:
            if isinstance(part, bytes):
                self.seen["down"] += len(part)
                self.wfile.write(b"%x\r\n%s\r\n" % (len(part), part))
            elif self.server.stopping.wait(part):  # a number is a pause
                break
        if end:
            self.wfile.write(b"0\r\n\r\n")
        self.close_connection |= not end

    def refuse(self, status, message="", **headers):
        body = json.dumps({"error": {"message": message}}).encode()
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


def well(call):
    """It counts two tokens for each word of the prompt, and ten for its template."""
    usage = {"prompt_tokens": 2 * call.words + 10, "completion_tokens": call.asked}
    call.stream([text("", role="assistant"), *[text(" word")] * call.asked, ending(**usage)])


def after_trials(behave):
    return lambda call: well(call) if call.is_trial else behave(call)


@contextmanager
def serving(behave=well, certificate=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), Call) as server:
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        server.url = f"http{'s' if certificate else ''}://127.0.0.1:{server.server_port}"
        server.behave = behave
        server.calls = []
        server.stopping = threading.Event()
        server.handle_error = lambda *arguments: None
        threading.Thread(target=server.serve_forever, args=[0.002], daemon=True).start()
        try:
            yield server
        finally:
            server.stopping.set()
            server.shutdown()
