import shutil
from contextlib import ExitStack, contextmanager
from threading import Thread

import pandas as pd
import pytest
from fastapi.testclient import TestClient

from riskfront import Client
from riskfront.data.simulate import FACTORS
from riskfront.service.app import create_app
from riskfront.service.server import listen, server_for, url_of
from riskfront.store.open import open_store
from tests.servers import wait_until


@pytest.fixture(scope="session")
def seeded_file(tmp_path_factory, book_csv):
    path = tmp_path_factory.mktemp("seeded") / "store.db"
    client = Client(f"sqlite:///{path}")
    quick = {"workers": 0, "population": 32, "generations": 2, "max_size": 6}
    client.search(
        book_csv, "default", name="march", loan_type="loan_type", factors=FACTORS, **quick
    )
    client.publish("march", "retail")
    return path


@pytest.fixture
def client(seeded_file, tmp_path):
    """The default store, holding the run march and the model retail."""
    shutil.copy(seeded_file, tmp_path / "scratch.db")
    return Client()


@pytest.fixture
def api(client):
    with TestClient(create_app(client.store, workers=0), "http://localhost") as api:
        yield api


@pytest.fixture(scope="session")
def loans(book_csv):
    frame = pd.read_csv(book_csv).head(40)
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


@contextmanager
def running(app):
    server = server_for(app)
    with listen("127.0.0.1", 0) as listener:
        thread = Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            wait_until(lambda: server.started)
            yield url_of(listener)
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def serve():
    """Start an app on a free loopback port, by default the service, and give its URL."""
    with ExitStack() as servers:
        yield lambda app=None, **options: servers.enter_context(
            running(app or create_app(open_store(), workers=0, **options))
        )
