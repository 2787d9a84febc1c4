import bz2
import gzip

import pytest

from industrynav_ros.city.building.osm.features import read_osm
from industrynav_ros.core.errors import InputError
from support.osm import Osm, crossroads, rectangle, to_pbf

DECLARED = "<?xml version='1.0' encoding='UTF-8'?>\n"


def features(path, box=None):
    found = read_osm(path, box)
    return found.bounds, [(each.tags, each.shape.wkt) for each in (*found.points, *found.lines, *found.areas)]


@pytest.fixture
def path(tmp_path):
    return crossroads().save(tmp_path / "map.osm")


def rewrite(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


SAVED = {
    "a byte-order mark": lambda text: (DECLARED + text).encode("utf-8-sig"),
    "CRLF after a blank line": lambda text: ("\n" + DECLARED + text).replace("\n", "\r\n").encode(),
    "UTF-16 that says so": lambda text: (DECLARED.replace("UTF-8", "UTF-16") + text).encode("utf-16"),
    "UTF-16 without a mark": lambda text: text.encode("utf-16-le"),
    "big-endian UTF-16": lambda text: text.encode("utf-16-be"),
    "Latin-1 that says so": lambda text: (DECLARED.replace("UTF-8", "ISO-8859-1") + text).encode("latin-1"),
    "tags in capitals": lambda text: text.replace('"highway" v="res', '"Highway" v="Res').encode(),
    "a name in two cases": lambda text: text.replace(
        'v="Hall"/>', 'v="Hall"/><tag k="NAME" v="x"/>'
    ).encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "bzip2 of UTF-16": lambda text: bz2.compress(text.encode("utf-16")),
}


@pytest.mark.parametrize("saved", SAVED)
def test_however_it_is_saved_it_is_the_same_map(path, saved):
    expected = features(path)
    path.write_bytes(SAVED[saved](path.read_text(encoding="utf-8")))
    assert features(path) == expected


def test_utf_16_that_claims_to_be_utf_8_is_refused_with_the_remedy(path):
    path.write_text(DECLARED + path.read_text(encoding="utf-8"), encoding="utf-16")
    with pytest.raises(InputError, match=r"map\.osm, line 1: .*Save it as UTF-8"):
        read_osm(path)


def test_an_export_as_json_is_named_as_such(path):
    path.write_text('{"version": 0.6, "elements": []}')
    with pytest.raises(InputError, match=r"map\.osm is JSON"):
        read_osm(path)


def test_xml_is_read_as_osmium_reads_it(test_data, tmp_path):
    source = test_data / "osm" / "West-Oakland.osm"
    assert features(source) == features(to_pbf(source, tmp_path / "MAP.PBF"))


@pytest.mark.parametrize("mark", ["action='delete'", 'visible="false"'])
def test_what_an_editor_has_deleted_is_left_out(path, mark):
    def names():
        return {tags.get("name") for tags, _ in features(path)[1]}

    before = names()
    rewrite(path, '<way id="3"', f'<way id="3" {mark}')
    rewrite(path, '<way id="1"', '<way id="1" action="modify"')
    rewrite(path, "<relation ", f"<relation {mark} ")
    rewrite(path, ' lat="60.0001616"', f' {mark} lat="60.0001616"')
    assert before - names() == {"Hall", "Court", "Bäckerei <1>"}


def test_the_areas_that_an_editor_downloaded_add_up(path):
    whole = features(path)[0]
    rewrite(path, "</osm>", '<bounds minlat="60" minlon="25" maxlat="60.0001" maxlon="25.0001"/></osm>')
    assert features(path)[0] == whole


def test_overpass_may_give_positions_within_a_way_and_say_that_it_gave_up(tmp_path):
    nodes = '<nd ref="1" lat="60" lon="25"/><nd ref="2" lat="60.001" lon="25"/>'
    way = f'<way id="1">{nodes}<tag k="highway" v="road"/></way>'
    (tmp_path / "export").write_text(f"<osm>{way}<remark>runtime error</remark></osm>")
    found = read_osm(tmp_path / "export")
    assert found.lines[0].shape.length == pytest.approx(111.4, abs=0.1)
    assert ["incomplete" in note for note in found.notes] == [True]


def test_ways_may_come_before_their_nodes_when_a_box_is_chosen(path):
    box, (head, *lines, tail) = (25, 60, 25.001, 60.001), path.read_text(encoding="utf-8").splitlines()
    expected = features(path, box)
    lines.sort(key=lambda line: line.startswith("<node"))
    path.write_text("\n".join([head, *lines, tail]), encoding="utf-8")
    assert features(path, box) == expected


def test_heights_are_read_in_their_units_and_an_open_outline_is_counted(tmp_path):
    osm, heights = Osm(40), {"12 m": 12, "12 Metres": 12, "40'": 12.192, "40 feet": 12.192, "7'4\"": 2.2352}
    for index, height in enumerate(heights):
        osm.way(rectangle(index * 7, 0, index * 7 + 5, 5), {"building": "yes", "height": height})
    osm.way(rectangle(0, -20, 9, -9)[:-1], {"building": "yes"})
    street_map = read_osm(osm.save(tmp_path / "map.osm"))
    read = [street_map.number(area, "height", 0, 99) for area in street_map.areas]
    assert read == pytest.approx(list(heights.values()))
    assert street_map.notes == {"buildings have no closed outline, and are left out": 1}


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b'<osm>\n<node id="1" lat="1,5" lon="2"/></osm>', "line 2: .*'1,5'"),
        (b'<osm>\n\n<way><nd ref="1"/></way></osm>', "line 3: .*'id' is missing"),
        (b'<osm>\n<node id="1" user="J\xf6rg"/></osm>', "line 2: .*Save it as UTF-8"),
        (b"<osmChange/>", "starts with <osmChange>"),
        (b"PK\3\4", "zip archive"),
        (gzip.compress(b"<osm></osm>", mtime=0)[:-9], "Cannot unpack"),
    ],
    ids=range(6),
)
def test_a_fault_is_named_with_its_place(path, content, said):
    path.write_bytes(content)
    with pytest.raises(InputError, match=rf"(?=.*map\.osm).*{said}"):
        read_osm(path)
