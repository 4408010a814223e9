"""The report in a real browser: wide and narrow, by keyboard, without scripts, and in print."""

import shutil
from contextlib import contextmanager

import pytest

import profiler
from profiler.report.page import write_report
from profiler.report.run import Run
from tests.profiler.commands import status_of
from tests.profiler.report.test_advice import TIMED

pytestmark = pytest.mark.slow

NAMES = ["<script>alert(1)</script>", '"><img src=x>', "</style></select>", "{{ 1 + 1 }}"]
SCREENS = [{"width": 1280, "height": 720}, {"width": 360, "height": 720}]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("chromium is not on PATH")
    api = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=quiet)


@contextmanager
def opened(browser, path, screen=SCREENS[0], scripts=True):
    """The page must ask for nothing, and complain of nothing."""
    page = browser.new_page(viewport=screen, java_script_enabled=scripts)
    requests = []
    complaints = []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    page.goto(path.as_uri())
    yield page
    page.close()
    assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
    assert complaints == []


def report_of(folder, source, settings, name="trial"):
    results = profiler.predict(profiler.load_scenario(source, settings), explain=True)
    return write_report([Run(results, name)], folder)


def headline(page):
    return page.locator(".view:visible h2").inner_text()


def starts_on_first_screen(page, selector):
    return page.locator(selector).first.bounding_box()["y"] < page.viewport_size["height"] - 100


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    sweep = {"device": ["pixel4", "galaxy-a03s"], "link.rtt": ["10 ms", "90 ms"]}
    settings = {"sweep": sweep, "require.latency_p95": "50 ms"}
    return report_of(tmp_path_factory.mktemp("swept"), TIMED, settings)


@pytest.mark.parametrize("screen", SCREENS)
def test_the_menus_change_the_verdict_and_the_picture_with_no_script(browser, swept, screen):
    with opened(browser, swept, screen, scripts=False) as page:
        assert headline(page) == "No strategy meets the budget in 1 of the 4 cases."
        page.get_by_label("rtt", exact=True).select_option(label="10 ms")
        assert headline(page).startswith("Choose server in every case")
        page.get_by_label("rtt", exact=True).select_option(label="90 ms")
        page.get_by_label("phone", exact=True).select_option(label="pixel4")
        assert headline(page) == "Choose device: run it on the phone."
        picture = page.locator(".view:visible [role=img]").first.get_attribute("aria-label")
        assert "budget 50 ms" in picture and "device 40 ms" in picture


def test_a_bar_is_as_long_as_its_figure_against_the_budget(browser, swept):
    with opened(browser, swept) as page:
        page.select_option("#menu-0", label="pixel4")
        page.select_option("#menu-1", label="90 ms")
        pane = page.locator(".view:visible [role=img]").first
        bar = pane.locator("rect:not(.missed)").first.bounding_box()
        limit = pane.locator(".missed").bounding_box()["x"]
        assert bar["width"] / (limit - bar["x"]) == pytest.approx(40 / 50, abs=0.02)


def test_it_works_by_keyboard(browser, swept):
    with opened(browser, swept) as page:
        page.keyboard.press("Tab")
        page.keyboard.press("ArrowDown")
        assert headline(page).startswith("Choose server with an RTT of 10 ms; device")
        closed = page.locator("details.section:not([open])").count()
        for key in ("Tab", "Tab", "Enter"):  # past a menu
            page.keyboard.press(key)
        assert page.locator("details.section:not([open])").count() == closed - 1


def test_print_opens_what_is_folded(browser, swept):
    with opened(browser, swept) as page:
        assert "sleep_after" not in page.inner_text("body")
        folded = page.evaluate("document.body.scrollHeight")
        page.emulate_media(media="print")
        assert page.evaluate("document.body.scrollHeight") > 4 * folded
        assert page.locator("td").last.evaluate("cell => cell.checkVisibility()")


@pytest.mark.parametrize("screen", SCREENS)
def test_a_broken_budget_is_on_the_first_screen(browser, tmp_path, screen):
    with opened(
        browser, report_of(tmp_path, TIMED, {"require.latency_p95": "1 ms"}), screen
    ) as page:
        assert headline(page) == "No strategy meets the budget."
        assert starts_on_first_screen(page, ".evidence")
        assert starts_on_first_screen(page, ".view [role=img]")


@pytest.mark.parametrize("screen", SCREENS)
def test_a_comparison_has_the_second_runs_broken_budget_on_its_first_screen(
    browser, tmp_path, screen
):
    runs = [
        Run(profiler.predict(profiler.load_scenario(TIMED, {"require.latency_p95": limit})), name)
        for name, limit in (("loose", "50 ms"), ("tight", "1 ms"))
    ]
    with opened(browser, write_report(runs, tmp_path), screen) as page:
        assert page.inner_text("#view-0 .failure") == "tight: No strategy meets the budget."
        assert starts_on_first_screen(page, "#view-0 .failure")


def test_users_text_stays_text(browser, tmp_path):
    datasets = [{"name": name, "features": 20, "classes": 2} for name in NAMES]
    with opened(browser, report_of(tmp_path, {"datasets": datasets}, (), NAMES[0])) as page:
        assert page.inner_text("h1") == NAMES[0]
        assert page.locator("option").all_inner_texts() == ["all", *NAMES]
        assert page.locator("script, img:not([src^='data:'])").count() == 0
        page.select_option("#menu-0", label=NAMES[1])
        assert page.inner_text(".view:visible .about").startswith(f"Predicted: {NAMES[1]}")
        page.get_by_text("Every figure").click()
        assert set(NAMES) <= set(page.locator("td").all_inner_texts())


@pytest.mark.parametrize(
    ("arguments", "picture"),
    [
        ("predict quickstart", "latency"),
        ("predict assistant", "tokens"),
        ("decide camera-app --set strategies=[device,server]", "parts"),
    ],
)
def test_little_shows_at_first_and_the_rest_fits_when_opened(browser, tmp_path, arguments, picture):
    assert status_of(*arguments.split(), "--out", tmp_path) == 0
    first = (tmp_path / "report.html").read_text()
    assert status_of("report", tmp_path, "--out", tmp_path / "again") == 0
    again = (tmp_path / "again/report.html").read_text()
    assert again[again.index("</header>") :] == first[first.index("</header>") :]
    assert list(tmp_path.glob(f"figures/*-{picture}-*.png"))
    for screen in SCREENS:
        with opened(browser, tmp_path / "report.html", screen) as page:
            assert len(page.inner_text("body").split()) < 400
            is_wide = screen == SCREENS[0]
            assert starts_on_first_screen(page, ".view figure" if is_wide else ".view .evidence")
            page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
            assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
            assert page.evaluate("document.documentElement.scrollWidth") <= screen["width"]
