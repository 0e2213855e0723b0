import base64
import html
import re
import shlex
from xml.etree import ElementTree

import pandas as pd
import pytest

from riskfront import Client, RiskfrontError
from riskfront.data.simulate import FACTORS

QUICK = {"workers": 0, "generations": 0, "max_size": 6}
ROLES = {"loan_type": "loan_type", "protected": "sex", "factors": FACTORS}
MARKUP = "<script>$\\x$</script>\x07 وام"


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    return f"sqlite:///{tmp_path_factory.mktemp('report') / 'store.db'}"


@pytest.fixture(scope="module")
def client(url, book_csv):
    client = Client(url)
    client.search(book_csv, "default", name="march", **ROLES, **QUICK)
    return client


@pytest.fixture
def out(tmp_path):
    return tmp_path / "report.html"


def words_of(path):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", path.read_text())).split())


def commands_of(path):
    return [html.unescape(text) for text in re.findall(r"<pre>(.*?)</pre>", path.read_text(), re.S)]


def run_line(cli, line):
    ended = cli(*shlex.split(line.replace("\\\n", ""))[1:])
    assert ended.code == 0, ended.err


def test_the_runs_own_book_is_reported_on_its_holdout(client, url, cli, book_csv, out):
    report = cli("report", "march", book_csv, "--out", out, "--store", url, "--json").json
    member = client.front("march").query("chosen").iloc[0]
    assert (report["rows"], report["loans"]) == ("holdout", 300)
    assert report["metrics"]["auc"] == pytest.approx(member["holdout_auc"])
    assert report["metrics"]["loss"] == pytest.approx(member["holdout_loss"])
    words = words_of(out)
    assert f"baseline's is {member['holdout_gain_value']:+.3f}".replace("-", "−") in words
    assert words.count("300 holdout loans") >= 5
    for expected in ("which the run chose", "Scores by factor", "female", "Musyarakah"):
        assert expected in words
    for condition in client.model("march").predictor.conditions:
        assert condition.describe() in words


def test_the_book_is_recognised_in_another_format(client, book_csv, out, tmp_path):
    pd.read_csv(book_csv).to_csv(tmp_path / "saved.csv", sep=";", decimal=",", index=False)
    assert client.report("march", tmp_path / "saved.csv", out).rows == "holdout"


def test_other_loans_are_called_so_and_training_loans_among_them_are_noticed(client, book_csv, out):
    later = client.simulate(700, seed=4).drop(columns=["sex"])
    report = client.report("march", later, out)
    assert (report.rows, report.loans, report.seen) == ("other", 700, 0)
    assert "700 other loans" in words_of(out) and "sex is not in the file" in words_of(out)
    shuffled = client.report("march", pd.read_csv(book_csv).sample(frac=1, random_state=0), out)
    assert (shuffled.rows, shuffled.seen) == ("other", 1)
    assert "100% of them were in its run's book" in words_of(out)


def test_a_run_without_a_holdout_warns_that_its_figures_run_high(client, book_csv, out):
    client.search(book_csv, "default", name="whole", holdout=0, **QUICK)
    assert client.report("whole", book_csv, out).rows == "training"
    assert "every figure runs high" in words_of(out)


def test_an_over_sampled_book_is_tested_at_its_true_rate(client, book_csv, out):
    client.search(book_csv, "default", name="rare", default_rate=0.02, **QUICK)
    client.report("rare", book_csv, out)
    mean_pd = re.search(r"Mean PD ?([\d.]+)% ?2\.0% defaulted", words_of(out))
    assert float(mean_pd[1]) == pytest.approx(2, abs=0.5)


@pytest.mark.parametrize("kind", ["search", "compare", "refresh"])
def test_the_printed_command_makes_the_same_model(kind, cli, book_csv, out, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    client, book = Client(), "the book's loans.csv"
    pd.read_csv(book_csv).rename(columns={"age": "age, in years"}).to_csv(book, index=False)
    settings = QUICK | {"ignore": ["age, in years", "region"], "seed": 3, "cost_ratio": 5}
    if kind == "search":
        client.search(book, "default", name="first", factors={"own": ["income"]}, **settings)
    elif kind == "compare":
        client.compare(book, "default", name="first", families=["fis"], folds=2, **settings)
    else:
        client.search(client.simulate(900, seed=8), "default", name="old", **QUICK)
        pd.read_csv(book_csv).to_csv(book, index=False)
        client.refresh("old", book, name="first", noise=0.3)
    first = client.report("first", book, out, cutoff=0.4)
    assert first.rows == ("training" if kind == "refresh" else "holdout")
    again, recipe, *files = commands_of(out)
    (tmp_path / "factors.json").write_text("".join(files))
    run_line(cli, recipe + ("" if kind == "refresh" else " --workers 0"))
    assert recipe.split()[1] == kind and client.model("again") == client.model("first")
    written = out.read_text()
    out.unlink()
    run_line(cli, again)
    assert out.read_text() == written


def test_the_file_stands_alone_and_users_text_stays_text(client, out):
    book = client.simulate(4_000)[["default", "loan_type", "debt_to_income", "utilisation"]]
    book = book.assign(loan_type=MARKUP + book["loan_type"])
    book = book.rename(columns={"debt_to_income": MARKUP})
    settings = {"family": "anfis", "loan_type": "loan_type", "workers": 0}
    largest = client.search(book, "default", name="odd", **settings)["id"].iloc[-1]
    client.report(f"odd/{largest}", book, out)
    page = out.read_text()
    assert "<script" not in page
    assert "Response surfaces" in page
    addresses = re.findall(r'(?:src|href)="([^"#][^"]*)"', page)
    assert all(address.startswith("data:image/svg+xml") for address in addresses)
    images = [ElementTree.fromstring(base64.b64decode(x.partition(",")[2])) for x in addresses]
    assert any("<script>$\\x$" in "".join(image.itertext()) for image in images)


def test_a_large_model_is_whole_in_an_appendix(client, book_csv, out):
    front = client.search(book_csv, "default", name="large", workers=0, generations=0)
    largest = f"large/{front['id'].iloc[-1]}"
    client.report(largest, book_csv, out)
    appendix = words_of(out).partition("Appendix: the whole model")[2]
    assert all(one.describe() in appendix for one in client.model(largest).predictor.conditions)


def test_a_model_outlives_its_run_and_its_store(client, book_csv, out, tmp_path):
    client.search(book_csv, "default", name="gone", **QUICK)
    client.publish("gone", "kept")
    client.export("kept", tmp_path / "kept.json")
    (tmp_path / "bare.json").write_text(client.model("kept").model_dump_json())
    client.delete("gone")
    client.search(book_csv, "default", name="gone", seed=1, **QUICK)
    for model in ("kept", tmp_path / "kept.json"):
        assert client.report(model, book_csv, out).rows == "holdout"
        assert "Its front can't be shown" in words_of(out)
    client.report(tmp_path / "bare.json", book_csv, out)
    assert "could not be checked" in words_of(out)


def test_bad_input_writes_nothing_and_never_over_the_book(client, book_csv, out):
    book, before = pd.read_csv(book_csv), book_csv.read_bytes()
    for loans, cause in [(book[book["default"] == 0], "0 bad"), (book[["default"]], "column")]:
        with pytest.raises(RiskfrontError, match=cause):
            client.report("march", loans, out)
    with pytest.raises(RiskfrontError, match="is an input"):
        client.report("march", book_csv, book_csv)
    assert not out.exists() and book_csv.read_bytes() == before
