"""The built book in Chromium, with no network. `make book` comes first."""

import re
import shutil
from pathlib import Path
from urllib.parse import unquote, urlparse
from urllib.request import url2pathname

import pytest

from tonebook.project import ROOT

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


def test_search_finds_a_chapter(visit):
    page = visit("search.html?q=Nyquist")
    assert "discover tones" in page.wait_for_selector("ul.search a[href*='notebooks/ciwgan']").inner_text()
