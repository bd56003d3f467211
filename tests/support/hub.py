"""A stand-in for Hugging Face on this machine's loopback interface."""

import hashlib
import threading
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

from huggingface_hub import constants

from patchword_core.extraction.backbones.published import PublishedFile


class Hub(HTTPServer):
    """`ranges` lists the first byte that each request asked for."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files, self.ranges = {}, []
        self.hang_up_after = None
        self.resumes = True

    def publish(self, model, folder):
        """Serve a folder's files, and return `model` as if they were its own."""
        self.files = {file.name: (folder / file.name).read_bytes() for file in model.files}
        files = tuple(
            PublishedFile(name, len(data), hashlib.sha256(data).hexdigest())
            for name, data in self.files.items()
        )
        return replace(model, files=files)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").rstrip("-"))
        hub.ranges.append(start)
        data = hub.files.get(self.path.rpartition("/")[2])
        if data is None:
            self.send_error(404)
            return
        start = start if hub.resumes else 0
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(data) - start))
        self.end_headers()
        self.wfile.write(data[start:][: hub.hang_up_after])

    def log_message(self, *_):
        pass


@contextmanager
def local_hub(cache, monkeypatch):
    """An empty Hub cache, and every download aimed at the stand-in."""
    with Hub() as hub:
        template = f"http://127.0.0.1:{hub.server_port}/{{repo_id}}/{{revision}}/{{filename}}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(cache))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.delenv("PATCHWORD_WEIGHTS", raising=False)
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield hub
        finally:
            hub.shutdown()
