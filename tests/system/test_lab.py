"""A reader copies a chapter, edits it, and runs it in JupyterLab, from the command line and in a sweep."""

import json
import os
import shutil
import subprocess
import sys

import nbformat
import pytest

from support import command_line, wait_until
from tonebook import read_results

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
ADDED = """import pandas as pd
run.keep(mine=pd.DataFrame({"doubled": [2 * factor]}))
tonebook.show(f"Twice is {2 * factor}.")
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory, recordings):
    folder = tmp_path_factory.mktemp("lab")
    assert command_line("notebooks", folder).returncode == 0
    notebook = nbformat.read(folder / "speech_primer.ipynb", as_version=4)
    parameters = next(cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", ()))
    parameters.source += f"\nfactor: int = 21\nrecognised = 0\ncorpus = {str(recordings / 'man')!r}"
    notebook.cells.append(nbformat.v4.new_code_cell(ADDED))
    nbformat.write(notebook, folder / "mine.ipynb")
    return folder


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_it_runs_in_jupyterlab(folder, tmp_path):
    from playwright.sync_api import sync_playwright

    private = {name: str(tmp_path) for name in ("JUPYTER_RUNTIME_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR")}
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", folder]
    command += ["--LabApp.news_url=", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    command += ["--LabApp.extension_manager=readonly"]
    server = subprocess.Popen(command, env=os.environ | private, stderr=subprocess.DEVNULL)
    try:
        facts = json.loads(wait_until(lambda: "".join(path.read_text() for path in tmp_path.glob("jpserver-*.json"))))
        with sync_playwright() as driver:
            page = driver.chromium.launch(executable_path=CHROMIUM).new_page()
            page.set_default_timeout(180_000)
            page.goto(f"{facts['url']}lab/tree/mine.ipynb?token={facts['token']}")
            page.get_by_text("| Idle").wait_for()
            page.get_by_role("menuitem", name="Run", exact=True).click()
            page.locator(".lm-Menu-itemLabel").get_by_text("Run All Cells", exact=True).click()
            (table,) = wait_until(lambda: list(folder.glob("_runs/*/results/speech_primer/mine.csv")), 400)
            page.get_by_text("Twice is 42.").wait_for(state="attached")
            page.screenshot(path=tmp_path / "lab.png")
    finally:
        server.terminate()
        server.wait()
    assert read_results(table.parent).provenance["parameters"]["factor"] == 21


def test_it_runs_in_a_sweep_and_gets_its_page(folder):
    (folder / "s.yaml").write_text("chapter: mine.ipynb\ngrid: {factor: [1, 2]}\n")
    finished = command_line("sweep", "s.yaml", "--out", "swept", "--jobs", 2, cwd=folder)
    assert finished.returncode == 0, finished.stderr
    joined = read_results(folder / "swept/results/speech_primer").tables["mine"]
    assert joined[["factor", "doubled"]].values.tolist() == [[1, 2], [2, 4]]
    assert "factor = 2" in (folder / "swept/index.html").read_text(encoding="utf-8")
    pages = sorted(folder.glob("swept/runs/mine-*/mine.html"))
    assert len(pages) == 2 and all("Twice is" in page.read_text(encoding="utf-8") for page in pages)
    (table := next(folder.glob("swept/runs/*/results/speech_primer/mine.csv"))).write_text("edited")
    assert "mine.csv" in command_line("sweep", "s.yaml", "--out", "swept", cwd=folder).stderr
    assert table.read_text() == "edited"
