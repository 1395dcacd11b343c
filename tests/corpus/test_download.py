import hashlib
import io
import re
import subprocess
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from support import files_limited_to
from tonebook import InputError, load_corpus
from tonebook.corpus import download, manifest, repositories
from tonebook.corpus.manifest import Archive, Dataset, Repository

CONTENT = hashlib.shake_128(b"speech").digest(600_000)


def dataset(part):
    return Dataset(name="toy", description="", language="cmn", licence="", credit="", parts=(part,))


def tarball(name="corpus/a.bin", link=None):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w:gz") as archive:
        if link:
            member = tarfile.TarInfo("corpus")
            member.type, member.linkname = tarfile.SYMTYPE, str(link)
            archive.addfile(member)
        member = tarfile.TarInfo(name)
        member.size = len(CONTENT)
        archive.addfile(member, io.BytesIO(CONTENT))
    return stream.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.agents.append(self.headers["User-Agent"])
        if server.refusals:
            self.send_response(server.refusals.pop(0))
            self.send_header("Retry-After", "7")
            self.end_headers()
            return
        start = int(self.headers["Range"][6:-1]) if server.resumes else 0
        server.starts.append(start)
        self.send_response(206 if server.resumes else 200)
        self.send_header("Content-Length", str(len(server.body) - start))
        self.end_headers()
        self.wfile.write(server.body[start:][: server.cuts.pop(0) if server.cuts else None])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(cache, monkeypatch):
    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.body, server.cuts, server.starts, server.resumes = tarball(), [], [], True
    server.refusals, server.agents, server.pauses = [], [], []
    monkeypatch.setattr("tonebook.corpus.archives.time", SimpleNamespace(sleep=server.pauses.append))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def served(server, **changes):
    facts = {"size": len(server.body), "checksum": "sha256:" + hashlib.sha256(server.body).hexdigest()}
    return dataset(Archive(url=f"http://127.0.0.1:{server.server_port}/toy.tgz", **facts | changes))


def unpacked(folder):
    return (folder / "part1/corpus/a.bin").read_bytes()


@pytest.mark.parametrize("changes", [{}, {"size": None}])
def test_a_cut_transfer_resumes(server, changes):
    server.cuts = [200_000, 200_000]
    assert unpacked(download.fetch(served(server, **changes))) == CONTENT
    assert server.starts[0] == 0 < server.starts[1] < server.starts[2]
    download.fetch(served(server, **changes))
    assert len(server.starts) == 3


def test_a_later_run_resumes_too(server):
    server.cuts = [300_000, 0, 0, 0]
    with pytest.raises(InputError, match="again to resume"):
        download.fetch(served(server))
    assert not download.is_here(served(server))
    assert unpacked(download.fetch(served(server))) == CONTENT and server.starts[-1] > 0


def test_a_server_that_cannot_resume_starts_over(server):
    server.cuts, server.resumes = [200_000], False
    assert unpacked(download.fetch(served(server))) == CONTENT


def test_a_busy_server_is_tried_again_after_a_pause_and_under_our_name(server, capsys):
    server.refusals = [429, 503]
    assert unpacked(download.fetch(served(server))) == CONTENT
    assert server.pauses == [7, 10] and "HTTP 429" in capsys.readouterr().err
    assert all(agent.startswith("tonebook/") for agent in server.agents)


@pytest.mark.parametrize(("status", "tries"), [(403, 1), (503, 4)])
def test_a_refusal_shows_its_status(server, status, tries):
    server.refusals = [status] * 9
    with pytest.raises(InputError, match=f"toy.tgz.*HTTP {status}"):
        download.fetch(served(server))
    assert len(server.agents) == tries


def test_a_full_or_unwritable_cache_is_named(server, cache):
    cache.mkdir()
    (cache / "downloads").touch()  # A file in the folder's place stops even root.
    with pytest.raises(InputError, match=f"cache at {re.escape(str(cache))}"):
        download.fetch(served(server))
    (cache / "downloads").unlink()
    with files_limited_to(100_000), pytest.raises(InputError, match=f"cache at {re.escape(str(cache))}"):
        download.fetch(served(server))
    assert unpacked(download.fetch(served(server))) == CONTENT and server.starts[-1] == 100_000


def test_a_wrong_checksum_leaves_nothing(server, cache):
    with pytest.raises(InputError, match="md5 checksum"):
        download.fetch(served(server, checksum="md5:00"))
    assert not [path for path in cache.rglob("*") if path.is_file()]


def test_an_archive_cannot_write_outside_its_folder(server, cache, tmp_path):
    server.body = tarball("../../escaped")
    with pytest.raises(InputError, match="leaves its folder"):
        download.fetch(served(server))
    (outside := tmp_path / "outside").mkdir()
    server.body = tarball(link=outside)
    assert unpacked(download.fetch(served(server))) == CONTENT
    assert not any(outside.iterdir()) and not list(tmp_path.rglob("escaped"))


@pytest.fixture
def repository(tmp_path, cache):
    root, files = tmp_path / "owner" / "repo", ("data/a b.txt", "data/声.txt", "data/c.txt")
    (root / "data").mkdir(parents=True)

    def git(*arguments):
        command = ["git", "-C", root, "-c", "user.name=t", "-c", "user.email=t@example.org", *arguments]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()

    for number, name in enumerate([*files, "unwanted.txt"]):
        (root / name).write_text(f"file {number}")
    git("init", "--object-format=sha1")
    git("config", "uploadpack.allowFilter", "true")
    git("config", "uploadpack.allowAnySHA1InWant", "true")
    git("add", ".")
    git("commit", "-m", "Pinned")
    commit, checksum = git("rev-parse", "HEAD"), download.tree_checksum(root, files)
    (root / files[0]).write_text("changed later")
    git("commit", "-am", "Later")
    return Repository(git=root.as_uri(), commit=commit, files=files, size=18, checksum=checksum)


def test_only_the_selected_files_of_the_pinned_commit_arrive(repository, tmp_path):
    repositories.download(repository, tmp_path / "store", tmp_path / "out")
    assert sorted(path.read_text() for path in (tmp_path / "out").rglob("*.txt")) == ["file 0", "file 1", "file 2"]
    command = ["git", "--git-dir", tmp_path / "store", "cat-file", "--batch-all-objects", "--batch-check"]
    assert subprocess.run(command, capture_output=True, text=True).stdout.count("blob") == 3


def test_a_git_that_defaults_to_sha256_fetches_too(repository, monkeypatch):
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")
    assert len(list(download.fetch(dataset(repository)).rglob("*.txt"))) == 3


def test_a_cut_fetch_keeps_what_had_arrived(repository, monkeypatch):
    original, fetches = repositories._git, []

    def flaky(its_repository, store, *arguments):
        if "--no-write-fetch-head" in arguments:
            fetches.append(arguments[-1])
            if len(fetches) == 2:
                raise InputError("cut")
        return original(its_repository, store, *arguments)

    monkeypatch.setattr(repositories, "_git", flaky)
    monkeypatch.setattr(repositories, "_FILES_A_FETCH", 1)
    with pytest.raises(InputError, match="cut"):
        download.fetch(dataset(repository))
    assert len(list(download.fetch(dataset(repository)).rglob("*.txt"))) == 3
    assert fetches.count(fetches[0]) == 1


@pytest.mark.parametrize(
    ("changes", "message"), [({"checksum": "sha256:0"}, "checksum"), ({"commit": "1" * 40}, "fetched")]
)
def test_a_wrong_pin_is_refused(repository, changes, message):
    wrong = dataset(repository.model_copy(update=changes))
    with pytest.raises(InputError, match=message):
        download.fetch(wrong)
    assert not download.is_here(wrong)


def test_a_mirror_passes_the_same_checks(repository, tmp_path, monkeypatch):
    monkeypatch.setenv("TONEBOOK_MIRROR", str(tmp_path))
    with pytest.raises(InputError, match="checksum"):
        download.fetch(dataset(repository))
    (tmp_path / "owner/repo/data/a b.txt").write_text("file 0")
    assert len(list(download.fetch(dataset(repository)).rglob("*.txt"))) == 3


def test_a_data_set_by_request_says_how_to_get_it():
    with pytest.raises(InputError, match="tone.lib.msu.edu"):
        load_corpus("tone-perfect")


def test_the_embedded_samples_match_the_manifest():
    embedded = [each for each in manifest.datasets().values() if each.embedded]
    for each in embedded:
        folder = download.fetch(each)
        files = [path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()]
        assert download.tree_checksum(folder, files) == each.embedded.checksum and "LICENSE" in files
        assert load_corpus(each.name).skipped.empty
    assert len(embedded) == 2 and sum(each.size for each in embedded) < 8e6
