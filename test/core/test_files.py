import pytest

from industrynav_ros import IndustryNavError, InputError
from industrynav_ros.core.files import append_line, read_lines, read_text, write_atomically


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


def test_text_in_a_legacy_encoding_is_refused_with_its_line(tmp_path):
    (tmp_path / "a").write_bytes("one\ncafé".encode("latin-1"))
    with pytest.raises(InputError, match="line 2: this is not UTF-8"):
        read_text(tmp_path / "a")


def test_a_failed_write_leaves_no_draft(tmp_path):
    (tmp_path / "taken").mkdir()
    with pytest.raises(IndustryNavError, match=r"Cannot write .*taken"):
        write_atomically(tmp_path / "taken", "text")
    assert [path.name for path in tmp_path.iterdir()] == ["taken"]
