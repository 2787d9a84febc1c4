import os
import subprocess
import sys
from functools import partial

import pytest

from industrynav_ros import IndustryNavError, InputError
from industrynav_ros.core.files import MAX_TEXT_BYTES, read_text, remove_drafts, within, write_atomically
from industrynav_ros.core.json_files import (
    MAX_LINES_BYTES,
    append_line,
    read_json,
    read_lines,
    require_format,
)
from industrynav_ros.core.yaml_files import read_yaml, read_yaml_text
from support.capped import refusals


def test_a_line_that_a_crash_cut_short_is_ignored_and_then_replaced(tmp_path):
    path = tmp_path / "log.jsonl"
    path.write_text('{"n": 1}\n{"n": 2, "te')
    assert read_lines(path) == [{"n": 1}]
    append_line(path, {"n": 3})
    assert read_lines(path) == [{"n": 1}, {"n": 3}]


def test_a_damaged_line_is_named(tmp_path):
    (tmp_path / "log.jsonl").write_text("1\noops\n3\n")
    with pytest.raises(InputError, match=r"log\.jsonl, line 2"):
        read_lines(tmp_path / "log.jsonl")


@pytest.mark.parametrize("read", [read_text, read_json, read_yaml])
def test_text_in_a_legacy_encoding_is_refused_with_its_line(tmp_path, read):
    (tmp_path / "a").write_bytes('[1,\n"café"]'.encode("latin-1"))
    with pytest.raises(InputError, match=r"a, line 2: this is not UTF-8 text\. Save it as UTF-8"):
        read(tmp_path / "a")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_yaml_and_json_saved_on_another_system_are_the_same(tmp_path, encoding, ending):
    (path := tmp_path / "a").write_text(text := '[1,\n"café"]\n', encoding, newline=ending)
    assert read_yaml(path) == read_json(path) == [1, "café"]
    assert read_yaml_text(path) == text


def test_a_failed_write_leaves_no_draft(tmp_path):
    (tmp_path / "taken").mkdir()
    with pytest.raises(IndustryNavError, match=r"Cannot write .*taken"):
        write_atomically(tmp_path / "taken", "text")
    assert [path.name for path in tmp_path.iterdir()] == ["taken"]


@pytest.mark.parametrize("inner", ["a.json", "deeper/a.json"])
def test_a_file_in_place_of_a_folder_is_named(tmp_path, inner):
    (tmp_path / "worlds").write_text("mine")
    with pytest.raises(IndustryNavError, match=r"a\.json: .*worlds is a file, where a folder is needed"):
        write_atomically(tmp_path / "worlds" / inner, "text")
    assert (tmp_path / "worlds").read_text() == "mine"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize(
    "text", ['"é"\r\n\r\n{"n": 2}\r\n', '"é"\n{"n": 2}', '"é"\r{"n": 2}\r', '"é"\n{"n": 2}\n{"n']
)
def test_lines_saved_by_an_editor_are_read_and_added_to(tmp_path, encoding, text):
    path = tmp_path / "log.jsonl"
    path.write_bytes(text.encode(encoding))
    assert read_lines(path) == ["é", {"n": 2}]
    append_line(path, 3)
    assert read_lines(path) == ["é", {"n": 2}, 3]


@pytest.mark.parametrize(
    ("read", "encoding"),
    [
        *((read, encoding) for read in (read_text, read_lines) for encoding in ("utf-16", "utf-32")),
        *((read_yaml, encoding) for encoding in ("utf-32", "utf-16-le", "utf-16-be")),
    ],
)
def test_an_encoding_that_the_parser_does_not_read_is_refused_with_the_remedy(tmp_path, read, encoding):
    (tmp_path / "a").write_bytes('{"seed": 1}\n'.encode(encoding))
    with pytest.raises(InputError, match="ave it as UTF-8"):
        read(tmp_path / "a")


def test_what_is_no_ordinary_file_or_is_too_large_is_refused_at_once(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    (device := tmp_path / "device").symlink_to(os.devnull)
    for name, size in (("large", MAX_TEXT_BYTES + 1), ("vast", MAX_LINES_BYTES + 1)):
        (tmp_path / name).write_text("1" * 100)
        os.truncate(tmp_path / name, size)
    causes = {
        pipe: "a pipe or a device",
        device: "a pipe or a device",
        tmp_path: "Is a directory",
        tmp_path / "large": "limit of 64 MB",
        tmp_path / "vast": "larger than the limit",
    }
    cases = [(read, path) for read in (read_text, read_json, read_lines, read_yaml) for path in causes]
    cases += [(partial(append_line, data=1), pipe), (partial(write_atomically, content=""), pipe)]
    for (_, path), said in zip(cases, refusals(partial(*case) for case in cases), strict=True):
        assert str(path) in said
        assert causes[path] in said


@pytest.mark.parametrize("name", ["a\0b", "a\ud800b"], ids=["nul", "surrogate"])
def test_an_impossible_name_is_refused(tmp_path, name):
    for use in (read_text, partial(write_atomically, content=""), partial(append_line, data=1)):
        with pytest.raises(InputError, match="no file's name"):
            use(tmp_path / name)


@pytest.mark.parametrize("name", ["", ".", "..", "../a", "a/../../b", "/a", "..\\a"])
def test_a_name_cannot_leave_its_folder(tmp_path, name):
    with pytest.raises(InputError, match="is not within"):
        within(tmp_path, name)


def test_links_may_be_read_but_not_written_through(tmp_path):
    (inner := tmp_path / "run").mkdir()
    (inner / "up").symlink_to(tmp_path)
    (inner / "log").symlink_to(tmp_path / "other")
    assert within(inner, "up\\a") == inner / "up" / "a"
    assert within(inner, "new/a", links=False) == inner / "new" / "a"
    with pytest.raises(InputError, match="is not within"):
        within(inner, "up/a", links=False)
    with pytest.raises(InputError, match="it is a link"):
        append_line(inner / "log", 1)
    write_atomically(inner / "log", "text")
    assert not (tmp_path / "other").exists()


def test_the_draft_of_a_killed_writer_is_removed_and_that_of_a_live_one_stays(tmp_path, monkeypatch):
    killed = (
        "import os, pathlib, sys; from industrynav_ros.core.files import write_atomically\n"
        "pathlib.Path.replace = lambda *_: os.kill(os.getpid(), 9)\n"
        "write_atomically(pathlib.Path(sys.argv[1]), 'text')"
    )
    subprocess.run([sys.executable, "-c", killed, tmp_path / "a"], check=False)
    assert len([*tmp_path.iterdir()]) == 1
    rename = type(tmp_path).replace
    monkeypatch.setattr(type(tmp_path), "replace", lambda *paths: (remove_drafts(tmp_path), rename(*paths)))
    write_atomically(tmp_path / ("b" * 255), "text")
    assert [path.name for path in tmp_path.iterdir()] == ["b" * 255]


@pytest.mark.parametrize("data", [{"format": 2}, {"Format": "2"}, {"format": 2.0}, {"format": "9" * 5000}])
def test_a_newer_format_is_refused_however_it_is_written(data):
    with pytest.raises(InputError, match="reads up to format 1"):
        require_format(data, 1, "file")
