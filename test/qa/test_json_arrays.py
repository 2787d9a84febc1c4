import json

import pytest

from industrynav_ros.core.errors import InputError
from industrynav_ros.qa import json_arrays


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "one JSON array"),
        (b'{"id": 1}', "one JSON array"),
        (b'[{"id": 1}, {"id"', "record 2: this is not valid JSON"),
        (b'[{"id": 1} {"id": 2}]', "record 2: this is not valid JSON"),
        (b'[{"id": 1}] [{"id": 2}]', "More follows"),
        (b'[{"id": 1},', "record 2: this is not valid JSON"),
        (b'[{"id": 1, "ID": 2}]', "record 1: .*'id' appears twice"),
        ('[{"id": 1}]'.encode("utf-16"), "Save it as UTF-8"),
        (b"[" * 100_000, "nested too deeply"),
        (b'[{"id": "caf\xe9"}]', "not UTF-8"),
        (b'[{"id": "' + b"x" * 300_000, "limit"),
    ],
    ids=["empty", "object", "cut", "comma", "two", "open", "twice", "utf-16", "deep", "latin", "huge"],
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, monkeypatch, content, cause):
    monkeypatch.setattr(json_arrays, "MAX_ITEM_BYTES", 200_000)
    (tmp_path / "q.json").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        list(json_arrays.read_array(tmp_path / "q.json"))


@pytest.mark.parametrize("chunk", [1, 2, 3, 7, 50])
def test_items_are_whole_wherever_a_chunk_ends(tmp_path, monkeypatch, chunk):
    items = [
        12345.678e-9,
        -float("inf"),
        10**30,
        'a "]," \\ é \U0001f600' * 3,
        {"a": [None, True, {}]},
        [],
        7,
    ]
    monkeypatch.setattr(json_arrays, "_CHUNK", chunk)
    for indent in (None, 40):
        (tmp_path / "q.json").write_text(json.dumps(items, indent=indent))
        assert list(json_arrays.read_array(tmp_path / "q.json")) == items


def test_a_comma_after_the_last_record_is_named(tmp_path):
    (tmp_path / "q.json").write_text("[{}, {},\n]")
    with pytest.raises(InputError, match=r"q\.json, record 2: it is the last, so remove its comma"):
        list(json_arrays.read_array(tmp_path / "q.json"))
