import hashlib
import os
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from insdif_cli import InputError, load_dataset
from insdif_cli.datasets import limits
from insdif_cli.datasets.catalog import download
from insdif_cli.datasets.catalog.entries import CATALOG, CatalogEntry
from insdif_cli.datasets.catalog.fingerprints import is_in_catalog
from tests.helpers import flat

BODY = b"@relation 'r: -C 1'\n@attribute y {0,1}\n@attribute x numeric\n@data\n1,2\n0,3\n"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path[1:])
        kind = self.path[1:]
        if kind == "flaky":
            kind = "503" if self.server.asked.count("flaky") < 3 else "good"
        if kind == "busy" and self.server.asked.count("busy") == 1:
            self.send_response(429)
            self.send_header("Retry-After", "7")
            return self.end_headers()
        if kind.isdigit():
            return self.send_error(int(kind))
        body = {"wrong": BODY.upper(), "huge": BODY * 10**4}.get(kind, BODY)
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if kind == "stalled":
            return threading.Event().wait(0.6)
        return self.wfile.write(body[:-4] if kind == "cut" else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def serve(monkeypatch):
    """Put a set called tiny in the catalog, at these addresses on a loopback server."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.asked = []
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    server.waits = []
    monkeypatch.setattr(time, "sleep", server.waits.append)
    monkeypatch.setattr(download, "_TIMEOUTS", (5, 0.3))
    monkeypatch.setattr(limits, "MAX_DOWNLOAD", 10**5)
    monkeypatch.setitem(CATALOG, "tiny", CatalogEntry(("tiny.arff",), (2, 1, 1), "", ""))

    def at(*paths, port=server.server_port, scheme="http"):
        digest = hashlib.sha256(BODY).hexdigest()
        copies = [download.Mirror(f"{scheme}://127.0.0.1:{port}/{path}", digest) for path in paths]
        monkeypatch.setattr(download, "sources", lambda: {"tiny.arff": copies})
        return server.asked

    at.waits = server.waits
    yield at
    server.shutdown()
    server.server_close()


def test_a_file_is_downloaded_once(serve, insdif):
    asked = serve("good")
    assert "Downloading tiny.arff" in insdif("data", "fetch", "tiny").stderr
    assert load_dataset("tiny").features.tolist() == [[2], [3]]
    assert asked == ["good"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("bad", "tries"),
    [("404", 1), ("huge", 1), ("503", 3), ("cut", 3), ("wrong", 3), ("stalled", 3)],
)
def test_a_failed_address_is_never_used_and_the_next_is_tried(serve, bad, tries):
    asked = serve(bad)
    with pytest.raises(InputError, match="could not be downloaded"):
        load_dataset("tiny")
    assert asked == [bad] * tries
    assert list(Path("downloads").iterdir()) == []
    serve(bad, "good")
    assert len(load_dataset("tiny").labels) == 2


def test_a_passing_failure_is_retried(serve):
    asked = serve("flaky", "good")
    load_dataset("tiny")
    assert asked == ["flaky"] * 3


def test_offline_the_message_says_what_to_put_where(serve, insdif, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        serve("good", port=closed.getsockname()[1])
        message = insdif("data", "info", "tiny", code=2).stderr
    assert "/good\n    (cannot connect)" in message
    assert f"save it as {tmp_path / 'downloads/tiny.arff'}" in message


def test_a_cut_file_placed_by_hand_is_refused_and_kept(serve):
    serve("good")
    Path("downloads").mkdir()
    Path("downloads/tiny.arff").write_bytes(BODY[:-4])
    with pytest.raises(InputError, match="SHA-256"):
        load_dataset("tiny")
    assert Path("downloads/tiny.arff").read_bytes() == BODY[:-4]


def test_a_read_only_folder_sends_downloads_to_the_cache(serve, monkeypatch):
    serve("good")
    Path("downloads").mkdir()
    monkeypatch.setattr(os, "access", lambda path, mode: Path(path).name != "downloads")
    monkeypatch.setattr(download, "cache_folder", lambda: Path("cache").absolute())
    load_dataset("tiny")
    assert Path("cache/tiny.arff").read_bytes() == BODY


def test_every_file_has_an_address():
    wanted = {name for entry in CATALOG.values() if not entry.is_bundled for name in entry.files}
    assert wanted == {name for name in download.sources() if not name.startswith("citeulike-t")}


@pytest.mark.slow
@pytest.mark.parametrize("name", CATALOG)
def test_a_catalog_set_has_its_stated_shape(name, catalog_data):
    data = load_dataset(name)
    width = len(data.schema.columns or data.feature_names)
    assert (len(data.labels), width, len(data.label_names)) == CATALOG[name].shape
    sizes = {"mulan-scene": 1211, "birds": 322, "corel5k": 4500, "bibtex": 4880, "delicious": 12920}
    sizes |= {"tmc2007-500": 21519, "goemotions": 43410, "semeval2018": 6838, "hallmarks": 1108}
    sizes |= {"cooking": 12404, "brighter-deu": 2603, "brighter-hin": 2556, "brighter-chn": 2642}
    assert data.n_train == (2000 if "yahoo" in name else sizes.get(name))
    assert not data.warnings and is_in_catalog(data)


def test_scene_is_the_papers(catalog_data):
    data = load_dataset("scene")
    counts = dict(zip(data.label_names, data.labels.sum(axis=0), strict=True))
    assert counts == {"desert": 409, "mountains": 458, "sea": 580, "sunset": 465, "trees": 560}


def test_list_and_info(insdif):
    assert 'mulan-scene, which most tools call "scene", is another set' in flat(
        insdif("data", "list").stdout
    )
    info = flat(insdif("data", "info", "yeast").stdout)
    for text in ("Examples 2,417", "4.237 labels", "Class1 762 31.5%", "yeast.xml", "Elisseeff"):
        assert text in info
    assert "Did you mean 'yeast'" in insdif("data", "info", "yaest", code=2).stderr


def test_a_download_waits_as_asked_and_others_can_read_it(serve):
    serve("busy")
    load_dataset("tiny")
    Path("usual").touch()
    assert 7 in serve.waits
    assert Path("downloads/tiny.arff").stat().st_mode == Path("usual").stat().st_mode


def test_a_failed_handshake_or_proxy_is_not_called_offline(serve, monkeypatch):
    serve("good", scheme="https")  # the server speaks no TLS
    with pytest.raises(InputError, match="certificate"):
        load_dataset("tiny")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("no_proxy", "none")
        monkeypatch.delenv("NO_PROXY", raising=False)
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{closed.getsockname()[1]}")
        serve("good")
        with pytest.raises(InputError, match="the proxy failed"):
            load_dataset("tiny")
