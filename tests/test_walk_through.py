import re
import shutil

from support import command_line
from tonebook.project import ROOT


def test_the_manual_shows_what_the_check_really_prints(tmp_path):
    for speaker in ("man", "woman"):
        (folder := tmp_path / "recordings" / speaker).mkdir(parents=True)
        for path in (ROOT / "book" / "sample" / "mandarin" / speaker).glob("list0[123].*"):
            shutil.copy(path, folder)
    (folder / "list03.TextGrid").unlink()
    printed = command_line("data", "check", "recordings/", "--language", "cmn", cwd=tmp_path).stdout
    shown = re.search(r"it prints:\s+```text(.*?)```", (ROOT / "docs/your-recordings.md").read_text("utf-8"), re.DOTALL)
    assert shown[1].split() == printed.replace("\\", "/").split()
