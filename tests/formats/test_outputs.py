"""What every writer shares: paths, refusals before the work, and drafts."""

import errno
import os
import shutil
import signal
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

import fastvec
from fastvec.io.paths import resolved
from fastvec.io.reading import reading
from fastvec.io.writing import check_outputs, check_writable, replacing


def write_bytes(path, content=b"new", **options):
    with replacing(path, **options) as file:
        file.write(content)


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("suffix", ["", ".gz", ".GZ", ".bz2", ".xz", ".zst", ".zip"])
def test_every_spelling_of_a_path_is_the_same_file(home, suffix):
    path = home / f"é b{suffix}"
    spellings = [path.name, f"~/{path.name}", path.as_uri(), f"file://{path}", f"file://localhost{path}"]
    for spelling in spellings:
        write_bytes(spelling, spelling.encode())
        with reading(path) as one, reading(spelling) as other:
            assert one.read() == other.read() == spelling.encode()
        with pytest.raises(ValueError, match="overwrite the input"):
            write_bytes(spelling, inputs=[None, path])
    assert os.listdir(home) == [path.name]
    assert resolved("s3://bucket/~/a%20b") == "s3://bucket/~/a%20b"


def test_zip_is_an_archive(tmp_path):
    write_bytes(tmp_path / "v.txt.zip")
    with zipfile.ZipFile(tmp_path / "v.txt.zip") as archive:
        assert archive.read("v.txt") == b"new"


def test_inputs_are_known_through_links_and_folders(write, tmp_path):
    inside, outside = write("a", "corpus/deep/a.txt"), write("b", "b.txt")
    (tmp_path / "corpus/link").symlink_to(outside)
    (tmp_path / "corpus/loop").symlink_to(tmp_path / "corpus")
    (tmp_path / "hard").hardlink_to(inside)
    for path in inside, outside, tmp_path / "hard":
        with pytest.raises(ValueError, match="overwrite the input"):
            write_bytes(path, inputs=[tmp_path / "corpus"])
    write_bytes(other := write("c", "c.txt"), inputs=[tmp_path / "corpus"])
    assert [path.read_text() for path in (inside, outside, other)] == ["a", "b", "new"]


def test_save_keeps_off_the_files_that_an_object_came_from(write):
    vectors = fastvec.KeyedVectors(2)
    vectors._source_files = (str(path := write("text")),)
    with pytest.raises(ValueError, match="overwrite the input"):
        vectors.save(path)


def test_two_outputs_cannot_be_one_file(home):
    check_outputs(["a", None, "b", "/dev/stdout", "/dev/stdout"])
    with pytest.raises(ValueError, match="same file"):
        check_outputs(["a", "~/a"])


@pytest.mark.parametrize(
    ("path", "error", "cause"),
    [
        ("file:///no/such/o.txt", FileNotFoundError, "/no/such does not exist"),
        ("new/", IsADirectoryError, "folder"),
        ("x" * 300, OSError, "too long"),
        ("https://127.0.0.1/o.txt", ValueError, "only be read"),
        ("nosuch://bucket/o.txt", ValueError, "not a known kind of URL"),
        ("o.txt.lz4", ImportError, "o.txt.lz4 needs a library"),
        ("s3://bucket/o.txt", ImportError, r"smart_open\[s3\]"),
        ("/dev/fd/987", OSError, "/dev/fd/987"),
    ],
)
def test_output_that_cannot_succeed_is_refused_first(home, monkeypatch, path, error, cause):
    monkeypatch.setitem(sys.modules, "lz4.frame", None)
    monkeypatch.setattr("smart_open.transport._ERRORS", {"s3": "s3"})
    with pytest.raises(error, match=cause):
        check_writable(path)
    assert os.listdir(home) == []


def test_output_larger_than_the_free_space(write, monkeypatch):
    nearly_full = shutil.disk_usage(".")._replace(free=1000)
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: nearly_full)
    path = write("old")
    check_writable(path, size=1000)
    vectors = fastvec.KeyedVectors(1000)
    vectors.add_vector("ant", [1] * 1000)
    with pytest.raises(OSError, match=r"No space left.*input\.txt"):
        vectors.save(path)
    assert path.read_text() == "old"


def test_failed_write_names_the_users_file(tmp_path):
    with pytest.raises(OSError, match="No space") as caught, replacing(tmp_path / "v"):
        raise OSError(errno.ENOSPC, "No space left on device")
    assert caught.value.filename == str(tmp_path / "v")
    with pytest.raises(FileNotFoundError, match="absent"), replacing(tmp_path / "v"):
        (tmp_path / "absent").read_bytes()
    assert os.listdir(tmp_path) == []


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
@pytest.mark.parametrize("folder", ["/dev/fd", "/proc/self/fd"])
@pytest.mark.parametrize("through_link", [False, True])
def test_descriptor_is_written_where_it_stands(write, tmp_path, folder, through_link):
    with open(path := write("earlier\n"), "ab") as appended:
        name = f"{folder}/{appended.fileno()}"
        if through_link:
            os.symlink(name, name := tmp_path / "link")
        write_bytes(name)
        appended.write(b" later")
        with pytest.raises(ValueError, match="overwrite the input"):
            check_writable(name, [path])
    assert path.read_text() == "earlier\nnew later"


def start_writing(path):
    script = """
import select, sys
from fastvec.io.writing import replacing
with replacing(sys.argv[1]) as file:
    file.write(b"theirs")
    print(flush=True)
    while not select.select([sys.stdin], [], [], 0.05)[0]:  # A plain read can miss a signal just before it.
        pass
"""
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    process = subprocess.Popen([sys.executable, "-c", script, path], **pipes)
    process.stdout.readline()
    return process


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGINT])
def test_signal_leaves_no_draft(write, tmp_path, ending):
    with start_writing(path := write("old")) as process:
        assert len(os.listdir(tmp_path)) == 2
        process.send_signal(ending)
        assert process.wait() == -ending
    assert (os.listdir(tmp_path), path.read_text()) == ([path.name], "old")


def test_next_write_removes_dead_drafts_but_not_live_ones(tmp_path):
    path = tmp_path / ("語" * 80)
    with start_writing(path) as live:
        with start_writing(path) as killed:
            killed.kill()
        assert len(os.listdir(tmp_path)) == 2
        write_bytes(path)
        assert sorted(name.startswith(".") for name in os.listdir(tmp_path)) == [False, True]
    assert live.returncode == 0
    assert (os.listdir(tmp_path), path.read_text()) == ([path.name], "theirs")


def test_first_save_may_come_after_the_main_thread_has_ended(tmp_path):
    script = """
import sys, threading, numpy, fastvec
vectors = fastvec.KeyedVectors(1000)
vectors.add_vectors(range(5000), numpy.ones((5000, 1000)))
threading.Thread(target=lambda: (threading.main_thread().join(), vectors.save(sys.argv[1]))).start()
"""
    subprocess.run([sys.executable, "-c", script, tmp_path / "v"], check=True)
    assert len(fastvec.load(tmp_path / "v")) == 5000


def test_writers_of_one_path_do_not_disturb_one_another(tmp_path):
    (tmp_path / ".v.partial-killed00").mkdir()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write_bytes, [tmp_path / "v"] * 200))
    assert (os.listdir(tmp_path), (tmp_path / "v").read_text()) == (["v"], "new")
