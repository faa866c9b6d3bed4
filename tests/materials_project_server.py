"""A stand-in for the Materials Project on the loopback interface, for the real mp-api client."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlparse

import numpy as np
import pytest
from crystals import COPPER, CUPRITE, TENORITE

from cuvalence.lab.corpus import materials_project

KEY = "k" * 32
# FEFF's raw grid about the Fermi level: ten points below, then steps of 0.1 eV that widen.
BELOW = [-2.438, -1.975, -1.56, -1.195, -0.878, -0.61, -0.39, -0.219, -0.2, -0.1]
GRID = np.array([*BELOW, *np.arange(7) * 0.1, *np.linspace(0.7, 52.7, 83)])


def spectrum(task, edge, fermi, structure):
    content = {"x": (GRID + fermi).tolist(), "y": (0.5 + np.arctan(GRID / 0.3) / np.pi).tolist()}
    return {
        "task_id": task,
        "edge": edge,
        "spectrum": content | {"structure": structure.as_dict(), "absorbing_index": 0},
    }


def summary(name, structure, tasks=(), stable=False):
    return {
        "material_id": name,
        "structure": structure.as_dict(),
        "task_ids": list(tasks),
        "is_stable": stable,
        "theoretical": stable,
    }


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, server = urlparse(self.path), self.server
        query = {name: values[0] for name, values in parse_qs(url.query).items()}
        route = url.path.strip("/").rpartition("/")[2]
        if route == "heartbeat":
            return self.reply(
                200,
                {
                    "version": "0.87.3",
                    "db_version": "2026.04.13",
                    "access_controlled_batch_ids": [],
                },
            )
        server.requests.append((route, query))
        if (key := self.headers["x-api-key"]) != KEY:
            return self.reply(401, {"detail": f"invalid key {key}"})
        if server.busy:
            server.busy -= 1
            return self.reply(429, {"detail": "slow down"})
        found = [d for d in server.documents[route] if self.matches(d, query)]
        start = int(query.get("_skip", 0))
        return self.reply(
            200,
            {
                "data": found[start : start + int(query["_limit"])],
                "meta": {"total_doc": len(found)},
            },
        )

    def matches(self, document, query):
        if "material_ids" in query:
            wanted = map(materials_project.id_key, query["material_ids"].split(","))
            return materials_project.id_key(document["material_id"]) in wanted
        return all(
            str(document[k]).lower() == query[k].lower()
            for k in ("edge", "is_stable", "theoretical")
            if k in query
        )

    def reply(self, status, body):
        content = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("MP_API_KEY", KEY)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.busy = [], 0
        server.documents = {
            "summary": [
                summary("mp-30", COPPER),
                summary("mp-aaaaaanx", CUPRITE, ["aaaaaaft"], True),
                summary("mp-704645", TENORITE),
            ],
            "oxidation_states": [
                {"material_id": "mp-361", "average_oxidation_states": {"Cu": 1.0, "O": -2.0}},
                {"material_id": "mp-30", "average_oxidation_states": {}},
            ],
            "xas": [
                spectrum("mp-149", "L3", 935, CUPRITE),
                spectrum("aaaaaaft", "L2", 955, CUPRITE),
                spectrum("mp-30", "L3", 935, COPPER),
            ],
        }
        server.settings = {
            "ids": [],
            "use_spectra": True,
            "endpoint": f"http://127.0.0.1:{server.server_port}",
        }
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
