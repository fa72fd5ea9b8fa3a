import threading
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from huggingface_hub import cached_assets_path

import zero_ner
from tests import tiny
from zero_ner_cli import main

pytest.register_assert_rewrite("tests.helpers")


@pytest.fixture(scope="session")
def encoder_folder(tmp_path_factory):
    @cache
    def saved(kind, **settings):
        return tiny.save_encoder(kind, tmp_path_factory.mktemp(kind), **settings)

    return saved


@pytest.fixture
def model(encoder_folder):
    return tiny.new_model(encoder_folder("roberta"))


@pytest.fixture(params=tiny.ARCHITECTURES, ids="-".join)
def any_model(request, encoder_folder):
    kind, readout = request.param
    return tiny.new_model(encoder_folder(kind), readout=readout)


@pytest.fixture
def ner(model):
    return zero_ner.pipeline(model)


@pytest.fixture(scope="session")
def model_folder(encoder_folder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    tiny.new_model(encoder_folder("roberta")).save_pretrained(folder)
    return folder


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        capsys.readouterr()
        try:
            main(list(map(str, arguments)))
            code = 0
        except SystemExit as stop:
            code = stop.code
        out, err = capsys.readouterr()
        return SimpleNamespace(code=code, out=out, err=err)

    return run


@pytest.fixture
def file_server(tmp_path, monkeypatch):
    """Serves a folder on the loopback address, to a client whose download cache is empty."""
    folder = tmp_path / "served"
    folder.mkdir()
    empty_cache = partial(cached_assets_path, assets_dir=tmp_path / "assets")
    monkeypatch.setattr("label_embeddings.downloads.cached_assets_path", empty_cache)
    monkeypatch.setattr("label_embeddings.downloads.is_offline_mode", lambda: False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield SimpleNamespace(folder=folder, url=f"http://127.0.0.1:{server.server_port}")
        server.shutdown()
