import re
import shutil

import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright
from starlette.responses import HTMLResponse
from starlette.routing import Route, Router

from riskfront import Client

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
MARKUP = "<img src=x onerror=alert(1)>"
TABS = ["Rules", "Fuzzy sets", "Loan types", "Compare", "Score", "Publish"]
PATIENCE = 120_000


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium")
    assert program, "chromium is missing: `make test` installs it"
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE)


@pytest.fixture
def page(browser):
    """A tab in which any script error, or any breach of the page's policy, fails the test."""
    page, faults = browser.new_page(), []
    page.set_default_timeout(PATIENCE)
    page.on("pageerror", faults.append)
    page.on("console", lambda said: "Content Security" in said.text and faults.append(said.text))
    yield page
    page.close()
    assert not faults


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()
    expect(page.locator("[aria-busy], [inert]")).to_have_count(0)
    return page.get_by_role("tabpanel")


def test_a_run_is_started_watched_stopped_published_and_scored(page, serve, book_csv, loans):
    url, asked, client = serve(), [], Client()
    page.on("request", lambda request: asked.append(request.url))
    page.goto(url)
    expect(page.get_by_text("No runs yet")).to_be_visible()
    page.get_by_role("link", name="Start a search").click()
    page.locator("[type=file]").set_input_files(book_csv)
    page.get_by_label("Outcome column").fill("outcome")
    page.get_by_role("button", name="Start the search").click()
    expect(page.get_by_role("alert")).to_contain_text("'outcome'")
    for label, text in {
        "Run name": "live",
        "Outcome column": "default",
        "Loan type column": "loan_type",
        "Largest size": "6",
        "Generations": "10000000",
        "More settings": '{"population": 32}',
    }.items():
        page.get_by_label(label).fill(text)
    page.get_by_role("button", name="Start the search").click()

    expect(page.locator(".title .badge")).to_have_text("running")
    expect(page.locator(".slider output")).to_have_text(re.compile(r"^[1-9].*latest"))
    page.get_by_role("slider").press("Home")
    expect(page.locator(".slider output")).to_have_text("0")
    expect(page.get_by_role("radio")).to_have_count(len(client.front("live", generation=0)))
    page.get_by_role("button", name="Stop").click()
    expect(page.locator(".title .badge")).to_have_text("stopped")
    expect(page.locator(".slider output")).to_have_text("0")
    page.get_by_role("slider").press("End")
    front = client.front("live")
    expect(page.locator(".slider output")).to_contain_text(f"{front.attrs['generation']:,} ")

    member = front["id"].iloc[-2]
    page.get_by_role("radio", name=f"Member {member}:").click()
    expect(page.get_by_role("heading", name=f"live/{member}")).to_be_visible()
    model = client.model(f"live/{member}")
    for condition in model.predictor.conditions:
        expect(page.get_by_role("tabpanel")).to_contain_text(condition.describe())
    expect(open_tab(page, "Fuzzy sets").locator("figure")).to_have_count(len(model.inputs.columns))
    expect(open_tab(page, "Loan types").locator(".interval")).to_have_count(14)
    expect(open_tab(page, "Compare").locator(".own").first).to_be_visible()

    open_tab(page, "Publish").get_by_label("Name").fill("retail")
    page.get_by_role("button", name="Publish").click()
    page.get_by_role("link", name="retail@1").click()
    assert client.model("retail") == model
    expect(page.get_by_role("heading", name="retail@1")).to_be_visible()

    form, loan = open_tab(page, "Score"), loans[3]
    for column in model.inputs.columns:
        control = form.locator("label", has=page.get_by_text(column.name, exact=True))
        text = "" if loan[column.name] is None else str(loan[column.name])
        if column.kind == "number":
            control.locator("input").fill(text)
        else:
            control.locator("select").select_option(text)
    page.get_by_role("button", name="Score this applicant").click()
    expected = client.score("retail", pd.DataFrame([loan])).iloc[0]
    expect(page.locator(".result")).to_contain_text(f"PD{expected['pd']:.1%}")
    expect(page.locator(".result li").first).to_have_text(expected["reason_1"])
    assert all(address.startswith(url) for address in asked)


def test_the_keyboard_reaches_members_and_tabs(page, serve, client):
    front = client.front("march")
    before = front["id"].iloc[front["chosen"].argmax() - 1]
    page.goto(f"{serve()}/#/runs/march")
    chosen = page.get_by_role("radio", checked=True)
    expect(chosen).to_be_visible()
    for _ in range(6):  # the four links of the header, the notes, and the plot
        page.keyboard.press("Tab")
    expect(chosen).to_be_focused()
    page.keyboard.press("ArrowLeft")
    expect(page.get_by_role("heading", name=f"march/{before}")).to_be_visible()
    expect(chosen).to_be_focused()
    page.get_by_role("tab", name="Rules").press("ArrowRight")
    expect(page.get_by_role("tab", name="Fuzzy sets", selected=True)).to_be_focused()


def test_markup_in_a_book_stays_text_and_fits_a_narrow_screen(page, serve):
    client = Client()
    book = client.simulate(800)[["default", "loan_type", "debt_to_income"]]
    book = book.assign(loan_type=MARKUP + book["loan_type"]).rename(
        columns={"debt_to_income": MARKUP * 3}
    )
    settings = {"loan_type": "loan_type", "factors": {MARKUP: [MARKUP * 3]}, "generations": 0}
    client.search(book, "default", name="odd", workers=0, max_size=4, **settings)
    page.set_viewport_size({"width": 340, "height": 700})
    page.goto(f"{serve()}/#/runs/odd")
    expect(page.get_by_role("tabpanel")).to_contain_text(MARKUP)
    for name in TABS[:-1]:
        expect(open_tab(page, name)).to_contain_text(MARKUP)
        assert page.locator("main img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 340


def test_the_page_asks_for_the_token_and_says_what_is_wrong(page, serve, client):
    page.goto(f"{serve(token='sixteen-or-more-characters')}/#/runs/never")
    for token, answer in [("a guess", "token is wrong"), ("sixteen-or-more-characters", "no run")]:
        page.get_by_label("Token").fill(token)
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text(answer)
    page.get_by_role("link", name="Runs").click()
    expect(page.get_by_role("link", name="march")).to_be_visible()
    page.context.set_offline(True)
    expect(page.get_by_role("alert")).to_contain_text("doesn't answer")
    page.context.set_offline(False)
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_page_of_another_site_can_neither_read_nor_submit(page, serve, client, book_csv):
    url = serve()
    page.goto(serve(Router([Route("/", HTMLResponse("<p>Another site"))])))
    was_read = page.evaluate(
        """async ([url, book]) => {
            const body = new FormData();
            body.append("book", new Blob([book]));
            body.append("spec", '{"target": "default"}');
            await fetch(`${url}/api/runs`, {method: "POST", body, mode: "no-cors"}).catch(String);
            return fetch(`${url}/api/runs`).then(() => true, () => false);
        }""",
        [url, book_csv.read_text()],
    )
    assert not was_read
    assert client.runs()["run"].tolist() == ["march"]
    assert 'status="403"} 2.0' in page.request.get(f"{url}/metrics").text()
