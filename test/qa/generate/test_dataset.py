"""A generated data set, checked against its own pictures and the poses that it states."""

import json
import math
import re
from collections import Counter

import cv2
import numpy as np
import pytest
from filelock import FileLock

from industrynav_ros.core.errors import InputError
from industrynav_ros.qa.generate import dataset, held_out
from industrynav_ros.qa.generate.dataset import WorldPlan, generate_dataset
from industrynav_ros.qa.generate.families import FAMILIES
from industrynav_ros.qa.pictures import Pictures
from industrynav_ros.qa.records import read_records
from industrynav_ros.world.generate.layouts import LAYOUTS
from support.qa_frames import pixels_of

pytestmark = pytest.mark.slow

WIDTH = 320


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("questions")
    generate_dataset(out, {"val": 100, "test": 12}, width=WIDTH)
    return out


@pytest.fixture(scope="module")
def asked(folder):
    """Each record of val, with its family, its regions' truth and its frame's camera."""
    frames = json.loads((folder / "val/worlds/0000.json").read_text())["frames"]
    truth = {
        one["id"]: (one["family"], one["regions"], frame) for frame in frames for one in frame["questions"]
    }
    return [(record, *truth[record.id]) for record in read_records(folder / "val.json")]


def in_map(frame, mask, depth=None):
    """The points that a mask's pixels show, or without depth the floor behind them."""
    intrinsics, matrix, (rows, columns) = (
        frame["intrinsics"],
        np.array(frame["optical_to_map"]),
        np.nonzero(mask),
    )
    x, y = (columns - intrinsics["cx"]) / intrinsics["fx"], (rows - intrinsics["cy"]) / intrinsics["fy"]
    rays = np.c_[x, y, np.ones_like(x)] @ matrix[:3, :3].T
    along = -matrix[2, 3] / rays[:, 2] if depth is None else depth[mask]
    return (matrix[:3, 3] + rays * along[:, None])[:, :2]


def named(record):
    return [int(number) for number in re.findall(r"\[Region (\d+)]", record.freeform)]


def test_every_family_and_camera_comes_and_answers_are_balanced(asked):
    assert len({family for _, family, _, _ in asked}) == 13
    assert {frame["camera"] for *_, frame in asked} == {"raised", "robot"}
    assert set(Counter(record.category for record, *_ in asked).values()) == {25}
    answers = Counter(record.answer for record, *_ in asked if record.category in ("count", "left_right"))
    assert answers.keys() == {"left", "right", 0, 1, 2, 3, 4}
    assert min(answers["left"], answers["right"]) >= 10
    assert max(answers[count] for count in range(5)) <= 10


def test_depth_is_millimetres_and_puts_each_mask_on_its_thing(folder, asked):
    pictures, reach = Pictures(folder / "val"), {"pallet": 0.85, "transporter": 0.85, "shelf": 1.9}
    for record, _, regions, frame in asked:
        assert pictures.rgb(record.image).shape == (180, WIDTH, 3)
        assert record.question.count("<mask>") == len(record.masks) == len(regions)
        depth = pictures.stored_depth(record.image) / 1000
        for mask, region in zip(record.masks, regions, strict=True):
            if region["kind"] in reach:
                away = np.linalg.norm(in_map(frame, pixels_of(mask), depth) - region["pose"][:2], axis=1)
                assert away.max() < reach[region["kind"]]


def test_sides_agree_with_the_masks(asked):
    for record, family, _, _ in asked:
        columns = [mask.box[0] + mask.box[2] for mask in record.masks]
        if family == "side_of":
            assert record.answer == ("left" if columns[0] < columns[1] else "right")
        elif family == "outermost":
            assert int(record.answer) == (np.argmin if "left" in record.question else np.argmax)(columns)


def test_a_distance_is_between_centres_or_to_a_buffers_edge(asked):
    for record, _, regions, frame in (one for one in asked if one[0].category == "distance"):
        start, end = named(record)
        here = regions[start]["pose"][:2]
        if regions[end]["kind"] != "buffer":
            assert record.answer == pytest.approx(math.dist(here, regions[end]["pose"][:2]), abs=0.006)
        elif frame["camera"] == "raised":
            floor = in_map(frame, pixels_of(record.masks[end]))
            assert record.answer == pytest.approx(np.linalg.norm(floor - here, axis=1).min(), abs=0.25)


def test_a_count_is_of_the_listed_pallets_that_stand_in_the_buffer(asked):
    for record, _, regions, _ in (one for one in asked if one[0].category == "count"):
        x, y, yaw = next(regions[at]["pose"] for at in named(record) if regions[at]["kind"] == "buffer")
        pallets = np.array([one["pose"][:2] for one in regions if one["kind"] == "pallet"])
        along, across = np.abs(
            (pallets - (x, y)) @ cv2.getRotationMatrix2D((0, 0), math.degrees(yaw), 1)[:, :2].T
        ).T
        assert record.answer == np.count_nonzero((along < 3.1) & (across < 1.0))


def test_the_pallet_to_fetch_is_nearest_to_the_one_transporter_without_a_pallets_mask(asked):
    loaded = 0
    for record, family, regions, _ in asked:
        if family.startswith("pallet_for"):
            pallets = [at for at, one in enumerate(regions) if one["kind"] == "pallet"]
            (empty,) = [
                at for at, m in enumerate(record.masks) if m not in [record.masks[p] for p in pallets]
            ]
            loaded += len(regions) - len(pallets) - 1
            nearest = min(
                pallets, key=lambda at: math.dist(regions[at]["pose"][:2], regions[empty]["pose"][:2])
            )
            assert record.answer == str(nearest)
    assert loaded


def test_the_test_split_keeps_its_labels_apart(folder):
    bare, whole = (json.loads((folder / name).read_text()) for name in ("test.json", "test_labels.json"))
    assert [list(record) for record in bare] == [["id", "image", "conversations", "rle"]] * 12
    assert [record["conversations"] for record in bare] == [record["conversations"][:1] for record in whole]
    assert Counter(record["category"] for record in whole).most_common(1)[0][1] == 3


USUAL = {name: family.wordings for name, family in FAMILIES.items()}


def test_every_family_has_wordings_for_the_test_split():
    assert held_out.WORDINGS.keys() == FAMILIES.keys()


def as_pattern(book):
    def pattern(wording):
        text = re.sub(r"\{\w+}", "@", wording.replace("(", "@").replace(".", r"\.").replace("?", r"\?"))
        return text.replace("[", "(?:").replace("]", ")").replace("@", ".*")

    return re.compile("|".join(pattern(one) for family in book.values() for one in family))


def test_splits_share_no_world_and_no_wording(folder):
    usual, unseen = as_pattern(USUAL), as_pattern(held_out.WORDINGS)
    for name, own, other in (("val", usual, unseen), ("test", unseen, usual)):
        for record in read_records(folder / f"{name}.json"):
            assert own.fullmatch(record.question)
            assert not other.fullmatch(record.question)
    plans = [
        WorldPlan(seed, split, i, 1, (2, 2)) for seed in (0, 1) for split in dataset.SPLITS for i in range(12)
    ]
    assert len({plan.world for plan in plans} - LAYOUTS.keys()) == len(plans)
    assert {plan.layout for plan in plans[:12]} == LAYOUTS.keys()


def test_no_wording_fits_a_question_of_the_data_set(test_data):
    real = json.loads((test_data / "warehouse-qa/questions-without-masks.json").read_text())
    for book in (USUAL, held_out.WORDINGS):
        assert not [one["question"] for one in real if as_pattern(book).fullmatch(one["question"])]


def test_an_interrupted_run_goes_on_to_the_same_bytes(folder, tmp_path, monkeypatch):
    write = dataset.write_atomically

    def fail_at_second_frame(path, content):
        if path.name == "000001.png":
            raise KeyboardInterrupt
        write(path, content)

    generate_dataset(tmp_path, {"test": 1}, width=WIDTH)
    monkeypatch.setattr(dataset, "write_atomically", fail_at_second_frame)
    with pytest.raises(KeyboardInterrupt):
        generate_dataset(tmp_path, {"test": 12}, width=WIDTH)
    monkeypatch.undo()
    assert not (tmp_path / "test.json").exists()  # It named a frame that has since been replaced.
    generate_dataset(tmp_path, {"test": 12}, width=WIDTH)
    for path in (*folder.glob("test*.json"), *folder.glob("test/*/*")):
        assert (tmp_path / path.relative_to(folder)).read_bytes() == path.read_bytes()
    monkeypatch.setattr(dataset, "_frames", None)
    (draft := tmp_path / ".industrynav-draft-999999999-0").write_text("[")
    generate_dataset(tmp_path, {"test": 12}, width=WIDTH)
    assert not draft.exists()


@pytest.mark.parametrize(
    ("questions", "options", "message"),
    [
        ({"val": -1}, {}, "0 to 1,000,000"),
        ({"val": 0}, {}, "at least one"),
        ({"val": 1}, {"width": 10}, "320 to 3840"),
        ({"val": 1}, {"width": 640}, "has width 320, not 640"),
        ({"val": 1}, {"width": WIDTH, "seed": 1}, "has seed 0, not 1"),
    ],
)
def test_bad_or_changed_settings_are_refused(folder, questions, options, message):
    with pytest.raises(InputError, match=message):
        generate_dataset(folder, questions, **options)


def test_someone_elses_files_and_a_folder_in_use_are_left_alone(folder, tmp_path):
    (tmp_path / "train.json").write_text("[]")
    with pytest.raises(InputError, match="was not generated here"):
        generate_dataset(tmp_path, {"train": 1})
    with pytest.raises(InputError, match="is a file"):
        generate_dataset(tmp_path / "train.json", {"train": 1})
    with FileLock(folder / ".lock"), pytest.raises(InputError, match="Another run"):
        generate_dataset(folder, {"val": 1}, width=WIDTH)
    assert [path.name for path in tmp_path.iterdir()] == ["train.json"]
