"""Stored samples, and ways to damage them."""

import json
import shutil
from pathlib import Path

import mcap.reader
import mcap.writer

from industrynav_ros.navigation.report.story import read_views

FORMAT1 = Path(__file__).parents[1] / "stored" / "format1"
ODD_VALUES = [
    *(None, True, "", "nan", "inf", "7", "../x", "\ud800", "a\0", "x" * 300, [], {}, [[]], {"a": 1}),
    *(0, -1, 0.5, 1e-320, 1e8, -1e8, 1e29, 1e308, -1e308, 10**39, float("nan"), float("inf")),
]


def sample(name, folder):
    return shutil.copytree(FORMAT1 / name, folder / name)


def edit_json(path, change):
    data = json.loads(path.read_text())
    change(data)
    path.write_text(json.dumps(data))


def with_an_odd_value(text, chance):
    """JSON with one value replaced or left out."""
    data = json.loads(text)
    holder, key = chance.choice(list(_places(data)))
    if chance.random() < 0.1:
        del holder[key]
    else:
        holder[key] = chance.choice(ODD_VALUES)
    return json.dumps(data)


def _places(holder):
    for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        yield holder, key
        if isinstance(value, dict | list):
            yield from _places(value)


def with_odd_bytes(data, chance):
    odd = chance.choice([b"\xff" * 8, bytes(8), b"\xf0\x7f", b"\xef\x7f", b"\x01", chance.randbytes(3)])
    at = chance.randrange(len(data))
    return data[:at] if chance.random() < 0.1 else data[:at] + odd + data[at + len(odd) :]


def messages_of(bag):
    """Each message's topic, type, time and bytes."""
    with (bag / "bag_0.mcap").open("rb") as file:
        found = mcap.reader.make_reader(file).iter_messages(log_time_order=False)
        return [(channel.topic, schema.name, sent.log_time, sent.data) for schema, channel, sent in found]


def write_mcap(path, messages, definition=b"", **options):
    with path.open("wb") as file:
        writer, channels = mcap.writer.Writer(file, **options), {}
        writer.start("ros2")
        for topic, kind, time, data in messages:
            if topic not in channels:
                schema = writer.register_schema(kind, "ros2msg", definition)
                channels[topic] = writer.register_channel(topic, "cdr", schema)
            writer.add_message(channels[topic], time, data, time)
        writer.finish()
    return path


def all_views(bag):
    return list(read_views(bag, 32, 32, 32))


def text_of(data):
    """Of a serialised std_msgs/String."""
    return data[8:].rstrip(b"\0").decode()


def text_message(text):
    return b"\0\1\0\0" + (len(text) + 1).to_bytes(4, "little") + text.encode() + b"\0"
