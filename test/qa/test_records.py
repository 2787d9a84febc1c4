import json
import tracemalloc

import numpy as np
import pytest
from PIL import Image

from industrynav_ros.core.errors import InputError
from industrynav_ros.qa.answers import Prediction, read_predictions
from industrynav_ros.qa.masks import Mask
from industrynav_ros.qa.pictures import Pictures
from industrynav_ros.qa.records import BadRecord, Record, read_records, write_records
from support.qa_frames import box_mask, pixels_of
from support.small_questions import write_predictions

MASK = box_mask(3, 4, 12, 8)
RECORD = Record(
    "a", "1.png", "Is <mask> left of the café <mask>?", (MASK, MASK), "left_right", "left", "Yes."
)


def data(name="a", **changes):
    turns = [{"from": "human", "value": f"<image>\n{RECORD.question}"}, {"from": "gpt", "value": "Yes."}]
    labels = {"category": "left_right", "normalized_answer": "left", "freeform_answer": "Yes."}
    return (
        {"id": name, "image": "1.png", "conversations": turns, "rle": [MASK.to_data()] * 2} | labels | changes
    )


def read(tmp_path, items, encoding="utf-8"):
    (path := tmp_path / "q.json").write_text(json.dumps(items, ensure_ascii=False), encoding)
    return list(read_records(path))


def test_records_are_written_in_the_data_sets_format(tmp_path):
    write_records(tmp_path / "q.json", iter([RECORD]))
    assert json.loads((tmp_path / "q.json").read_text()) == [data()]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_records_are_read_with_or_without_a_byte_order_mark(tmp_path, encoding):
    assert read(tmp_path, [data()], encoding) == [RECORD]


def with_mask(size=(60, 80), counts=MASK.counts):
    return {"rle": [MASK.to_data(), {"size": size, "counts": counts}]}


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        (with_mask(counts=MASK.counts[:-4]), "Mask 1 is broken"),
        (with_mask(counts=MASK.counts + "ooo0"), "do not add up"),
        (with_mask(counts="o" * 99), "not COCO"),
        (with_mask(counts="é\0"), "not COCO"),
        (with_mask(counts=None), "needs 'counts'"),
        (with_mask(counts=[4800]), "no pixel"),
        (with_mask(counts=[10, -5]), "do not add up"),
        (with_mask(size=(10**8, 10**8)), "from 1 to 8192"),
        (with_mask(size=(80, 60)), "differ in size"),
        ({"rle": [MASK.to_data()]}, "2 <mask> marks, but 'rle' has 1"),
        ({"rle": [MASK.to_data()] * 257}, "at most 256"),
        (with_mask(size=(float("nan"), 80)), "needs a 'size'"),
        ({"conversations": "hello"}, "no question"),
        ({"category": "distanse"}, "Did you mean 'distance'"),
    ],
)
def test_a_bad_record_is_named_and_the_others_are_read(tmp_path, changes, reason):
    first, bad, last = read(tmp_path, [data("a"), data("b", **changes), data("c")])
    assert (first, type(last)) == (RECORD, Record)
    assert bad.id == "b"
    assert reason in bad.reason


def test_a_record_without_an_id_of_its_own_is_bad(tmp_path):
    found = read(tmp_path, [data("a"), 7, data("a")])
    assert [(type(one), one.id) for one in found] == [(Record, "a"), (BadRecord, "#2"), (BadRecord, "a")]


def test_a_submission_has_its_ids_as_they_were_given(tmp_path):
    records = read(tmp_path, [data(7), data("8"), data(9.0)])
    write_predictions(tmp_path / "p.json", [(one.id, Prediction("left")) for one in records])
    assert [repr(one["id"]) for one in json.loads((tmp_path / "p.json").read_text())] == ["7", "'8'", "9"]


def test_a_nan_costs_only_its_own_answer(tmp_path):
    (tmp_path / "p.json").write_text(
        '[{"id": "a", "normalized_answer": NaN}, {"id": "b", "normalized_answer": 2.5}]'
    )
    assert read_predictions(tmp_path / "p.json") == {"a": None, "b": 2.5}


def test_reading_holds_little_of_the_file(tmp_path):
    (path := tmp_path / "q.json").write_text(
        json.dumps([data(n, freeform_answer="x" * 20_000) for n in range(500)])
    )
    tracemalloc.start()
    count = sum(isinstance(record, Record) for record in read_records(path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (count, peak < path.stat().st_size / 10) == (500, True)


def test_a_failed_write_keeps_the_old_file(tmp_path):
    def records():
        yield RECORD
        raise KeyboardInterrupt

    (path := tmp_path / "q.json").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_records(path, records())
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_plain_run_lengths_go_down_the_columns():
    assert pixels_of(Mask.from_data({"size": ["2", 2.0], "counts": [1, 1, 2]})).tolist() == [[0, 0], [1, 0]]


def test_pictures_are_in_the_splits_folder(tmp_path):
    (tmp_path / "val" / "depths").mkdir(parents=True)
    Image.fromarray(np.array([[0, 12345]], np.uint16)).save(tmp_path / "val" / "depths" / "1_depth.png")
    pictures = Pictures.beside(tmp_path / "val.json")
    np.testing.assert_allclose(pictures.metric_depth("1.png"), [[np.nan, 12.345]])
    assert Pictures.beside(tmp_path / "val_labels.json") == pictures
    assert Pictures.beside(tmp_path / "other.json") == Pictures(tmp_path)
    with pytest.raises(InputError, match=r"images.1\.png: No such file"):
        pictures.rgb("1.png")


@pytest.mark.parametrize("image", ["../1.png", "/tmp/1.png", "..\\1.png", ""])
def test_a_record_cannot_name_a_picture_elsewhere(tmp_path, image):
    with pytest.raises(InputError, match="is not within"):
        Pictures(tmp_path).image_path(image)


def test_a_suffix_may_be_in_capitals_and_a_frame_may_have_16_bits(tmp_path):
    for name in ("images/1.PNG", "depths/1_depth.PNG"):
        (tmp_path / name).parent.mkdir()
        Image.fromarray(np.array([[0, 0x3000]], np.uint16)).save(tmp_path / name)
    assert Pictures(tmp_path).rgb("1.PNG").tolist() == [[[0, 0, 0], [48, 48, 48]]]
    assert Pictures(tmp_path).stored_depth("1.PNG").tolist() == [[0, 0x3000]]


def test_keys_and_words_may_be_in_any_case_and_numbers_in_quotes(tmp_path):
    turns = [{"From": "Human", "Value": RECORD.question.replace("mask", "MASK")}]
    masks = [{"Size": ["60", "80"], "Counts": MASK.counts}] * 2
    given = {"ID": "a", "Image": "1.png", "Conversations": turns, "RLE": masks, "Category": "Left-Right"}
    assert read(tmp_path, [given | {"Normalized_Answer": "LEFT", "Freeform_Answer": "Yes."}]) == [RECORD]


def test_the_real_records_survive_writing(test_data, tmp_path):
    records = list(read_records(test_data / "warehouse-qa" / "records.json"))
    write_records(tmp_path / "q.json", records)
    assert (len(records), list(read_records(tmp_path / "q.json"))) == (67, records)


def test_a_bad_record_reads_as_one_line():
    assert str(BadRecord("q\n1", "It has no question.")) == "Record q 1: It has no question."
