"""The real download code, against a local server that answers as the Hub does."""

import hashlib
import json
import os
import subprocess
import sys
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import gensim
import pytest

from fastvec import downloader

NAME = "glove-wiki-gigaword-50"


@pytest.fixture
def hub(tmp_path):
    """Yields the served folder, and a function that loads a name in a new process."""
    served = tmp_path / "served"

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            path = served / self.path.lstrip("/").replace("/resolve/main", "")
            content = path.read_bytes() if path.is_file() else b""
            self.send_response(200 if content else 404)
            self.send_header("X-Repo-Commit", "0" * 40)
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            return content

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")} | {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HOME": str(tmp_path / "hf"),
            "FASTVEC_CACHE": str(tmp_path / "cache"),
            "no_proxy": "127.0.0.1",
        }

        def load(name):
            script = f"import fastvec; print(fastvec.downloader.load({name!r})['bee'].tolist())"
            done = subprocess.run(
                [sys.executable, "-c", script], env=environment, capture_output=True, text=True
            )
            return json.loads(done.stdout) if done.stdout else done.stderr

        yield served, load
        server.shutdown()


def test_gensim_pickle_is_converted_once(hub, tmp_path):
    served, load = hub
    (folder := served / "fse" / NAME).mkdir(parents=True)
    vectors = gensim.models.KeyedVectors(2)
    vectors.add_vectors(["ant", "bee"], [[1, 2], [3, 4]])
    vectors.save(str(folder / f"{NAME}.model"), separately=["vectors"])
    assert load(NAME) == [3, 4]
    served.rename(tmp_path / "gone")
    assert load(NAME) == [3, 4]
    assert os.listdir(tmp_path / "cache") == [f"{NAME}.fastvec"]


def test_failed_download_leaves_nothing_and_can_be_repeated(hub, tmp_path):
    served, load = hub
    assert "404" in load("glove-common-crawl-42B-300")
    assert os.listdir(tmp_path / "cache") == []
    (folder := served / "stanfordnlp/glove").mkdir(parents=True)
    with zipfile.ZipFile(folder / "glove.42B.300d.zip", "w") as archive:
        archive.writestr("glove.42B.300d.txt", "ant 1 2\nbee 3 4\n")
    assert load("glove-common-crawl-42B-300") == [3, 4]


def test_unknown_name_offers_the_known():
    with pytest.raises(ValueError, match=f"Did you mean '{NAME}'"):
        downloader.load("glove-wiki-gigaword50")
    assert "word2vec-google-news-300" in downloader.info()["models"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems keep caches elsewhere")
def test_cache_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("FASTVEC_CACHE", raising=False)
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    assert downloader.cache_folder() == tmp_path / ".cache/fastvec"
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "caches"))
    assert downloader.cache_folder() == tmp_path / "caches/fastvec"
    monkeypatch.setenv("FASTVEC_CACHE", "~/mine")
    assert downloader.cache_folder() == tmp_path / "mine"
