import shutil
from dataclasses import replace

import pytest

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]
COMMAND = "wavesift '</pre></script><b>z</b>'"


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("no Chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def visit(browser, tmp_path):
    """Open a page from a file. A console message or a further request fails the test."""
    tab, path, heard = browser.new_page(), tmp_path / "page.html", []
    for event in "console", "pageerror":
        tab.on(event, lambda message: heard.append(str(message)))
    tab.on("request", lambda request: heard.append(request.url))

    def open_page(html, width=1000):
        path.write_text(html, encoding="utf-8")
        tab.set_viewport_size({"width": width, "height": 800})
        tab.goto(path.as_uri())
        return tab

    yield open_page
    tab.close()
    assert heard == [path.as_uri()]


@pytest.mark.parametrize("record", ["result", "comparison", "validation"])
def test_a_page_fits_a_phone_and_keeps_markup_as_text(visit, request, target, record):
    tab = visit(replace(request.getfixturevalue(record), command=COMMAND).page(), width=360)
    assert tab.evaluate("document.documentElement.scrollWidth") == 360
    assert target in tab.inner_text("h1") and tab.inner_text("pre") == COMMAND
    assert tab.locator("b").count() == tab.locator("figcaption > b").count() > 0


def test_hovering_a_point_names_the_sample(visit, result):
    tab = visit(result.page())
    tab.locator("figure.residuals circle[data-name]").nth(7).hover(force=True)
    assert tab.inner_text("#tip") == "<b>x</b>" and tab.is_visible("#tip")
    tab.hover("h1")
    assert not tab.is_visible("#tip")


def test_each_of_several_targets_has_a_verdict_on_top_that_links_to_its_section(
    visit, result, calibrated
):
    both = replace(result, calibrations=result.calibrations + calibrated(shuffle=True).calibrations)
    tab = visit(both.page())
    tab.get_by_role("link", name="oil", exact=True).click()
    assert "no predictive signal" in tab.inner_text("section:target .verdict")
