"""The built book in Chromium, with no network. `make book` comes first."""

import re
import shutil
from pathlib import Path
from urllib.parse import unquote, urlparse
from urllib.request import url2pathname

import nbformat
import pytest

from tonebook.project import ROOT
from tonebook.runner.sources import chapter_names

HTML = ROOT / "_build" / "html"
PAGES = re.findall(r"(?:file|root): (\S+)", (ROOT / "_toc.yml").read_text(encoding="utf-8"))
CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser):
    def opened(address, **options):
        page = contexts.setdefault("page", browser.new_context(offline=True, **options)).new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("requestfailed", lambda request: request.url.startswith("data:") or faults.append(request.url))
        page.goto(f"{HTML.as_uri()}/{address}")
        return page

    contexts, faults = {}, []
    yield opened
    contexts["page"].close()
    assert not faults


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (390, "dark")])
@pytest.mark.parametrize("name", PAGES)
def test_a_page_fits_and_its_images_show(visit, name, width, scheme):
    page = visit(f"{name}.html", viewport={"width": width, "height": 800}, color_scheme=scheme)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate("document.documentElement.dataset.theme") == scheme
    assert page.eval_on_selector_all("article img", "all => all.every(each => each.naturalWidth > 0 && each.alt)")


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere_audio_plays_and_no_log_or_path_shows(visit, name):
    page = visit(f"{name}.html")
    for link in set(page.eval_on_selector_all("a[href]", "all => all.map(each => each.href)")):
        if (address := urlparse(link)).scheme == "file":
            target = Path(url2pathname(address.path))
            assert target.is_file(), link
            assert not address.fragment or f'id="{unquote(address.fragment)}"' in target.read_text("utf-8"), link
    decodes = """all => Promise.all(all.map(async each => (await new OfflineAudioContext(1, 1, 16000).decodeAudioData(
        Uint8Array.from(atob(each.src.split(',')[1]), letter => letter.charCodeAt(0)).buffer)).duration))"""
    assert all(seconds > 0.05 for seconds in page.eval_on_selector_all("audio", decodes))
    text = page.text_content("article")
    assert str(ROOT) not in text and str(Path.home()) + "/" not in text
    assert not re.search(
        r"Warning:|Traceback|\d%\||\{cite|\bnan\b|\$\$|\\frac", text if not re.search("docs/|api", name) else ""
    )


@pytest.mark.parametrize("chapter", chapter_names())
def test_a_downloaded_notebook_has_no_raw_citation_or_link_into_the_book(chapter):
    cells = nbformat.read(HTML / "_sources" / "notebooks" / f"{chapter}.ipynb", as_version=4).cells
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    assert prose.startswith("# ") and not re.findall(r"\{cite.*|\]\((?:\.\./|path:).*", prose)


def test_search_finds_a_chapter(visit):
    page = visit("search.html?q=Nyquist")
    assert "discover tones" in page.wait_for_selector("ul.search a[href*='notebooks/ciwgan']").inner_text()
    assert page.wait_for_selector("ul.search .context mark").inner_text().lower() == "nyquist"
    page.click("ul.search a[href*='notebooks/ciwgan']")
    assert page.wait_for_selector("article .highlighted", state="attached").text_content().lower() == "nyquist"


PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True}


def test_a_figure_opens_large_on_a_tap(visit):
    page = visit("book/studies/chokri_classifiers.html", **PHONE)
    page.locator("article img").first.tap()
    assert page.locator("dialog.enlarged img").bounding_box()["width"] >= 760
    page.get_by_role("button", name="Close", exact=True).tap()
    page.wait_for_selector("dialog.enlarged", state="detached")


@pytest.mark.parametrize("name", ["book/studies/chokri_classifiers", "docs/speed"])
def test_a_table_says_that_it_scrolls_if_and_only_if_it_does(name, visit):
    page = visit(f"{name}.html", **PHONE)
    page.wait_for_selector(".is-cut")
    assert page.eval_on_selector_all(
        ".scrolls, .pst-scrollable-table-container",
        """all => all.every(box =>
            (box.scrollWidth > box.clientWidth + 1) == getComputedStyle(box, '::before').content.includes('Scroll'))""",
    )


def test_the_contents_drawer_closes_after_a_choice(visit):
    page = visit("docs/training.html", **PHONE)
    page.locator(".secondary-toggle:visible").tap()
    page.locator("dialog[open]").get_by_role("link", name="Heard audio").tap()
    page.wait_for_selector("dialog[open]", state="detached")
    page.wait_for_function("Math.abs(document.getElementById('heard-audio').getBoundingClientRect().top) < 200")


def test_players_have_names_and_one_stops_when_another_starts(visit):
    page = visit("notebooks/speech_primer.html")
    assert page.eval_on_selector_all("audio", "all => all.length > 1 && all.every(each => each.ariaLabel)")
    page.click("article h1")  # A page may make no sound before that.
    paused = """async ([first, second]) => {
        first.loop = second.loop = true;
        await first.play(); await second.play(); return [first.paused, second.paused] }"""
    assert page.eval_on_selector_all("audio", paused) == [True, False]
