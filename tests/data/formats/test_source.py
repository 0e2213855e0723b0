import gzip
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from riskfront.data.formats import blocks
from riskfront.data.table import read_table
from riskfront.data.write import write_table
from riskfront.errors import RiskfrontError


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    with pytest.raises(RiskfrontError, match=r"nothing\.csv: there is no such file"):
        read_table(tmp_path / "nothing.csv")
    with pytest.raises(RiskfrontError, match="can't be read"):
        read_table(tmp_path)


@pytest.mark.parametrize("name", ["a.csv.gz", "a.xlsx", "a.parquet"])
def test_a_file_that_is_cut_short_is_refused(name, loans, save, tmp_path):
    write_table(loans, tmp_path / name)
    whole = (tmp_path / name).read_bytes()
    with pytest.raises(RiskfrontError, match=r"cut short|can't be read"):
        read_table(save(whole[: len(whole) * 3 // 4], name))


def test_an_archive_of_two_tables_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("train.csv", "a\n1\n")
        archive.writestr("test.csv", "a\n1\n")
    with pytest.raises(RiskfrontError, match=r"'train.csv', 'test.csv': give one table"):
        read_table(tmp_path / "a.zip")


def test_the_unpacked_size_is_limited(save, monkeypatch):
    monkeypatch.setattr(blocks, "MAX_BYTES", 10_000)
    with pytest.raises(RiskfrontError, match="10,000 bytes unpacked"):
        read_table(save(gzip.compress(b"a,b\n" + b"1,2\n" * 5_000)))


def test_a_url_is_read_and_its_secrets_are_never_shown(save, tmp_path):
    save("a,b\n1,2\n")
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        host = f"127.0.0.1:{server.server_port}"
        assert read_table(f"http://{host}/book.csv").to_dict("list") == {"a": [1], "b": [2]}
        with pytest.raises(RiskfrontError, match=r"other\.csv") as raised:
            read_table(f"http://me:secret@{host}/other.csv?token=secret")
        assert "secret" not in str(raised.value)
    finally:
        server.shutdown()
        server.server_close()
