import pytest

from industrynav_ros import InputError
from industrynav_ros.core.settings import load_settings


def config(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "settings.yaml"
    path.write_bytes(text.encode(encoding))
    return path


def test_options_override_the_file_and_the_file_overrides_the_preset(tmp_path):
    path = config(tmp_path, "max_steps: 5\nseed: 3\nbody: {radius: 0.2, height: 1}")
    settings = load_settings(path, {"seed": "4", "body.height": "0.5"})
    assert (settings.max_steps, settings.seed, settings.stride) == (5, 4, 2.55)
    assert (settings.body.radius, settings.body.height) == (0.2, 0.5)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    settings = load_settings(config(tmp_path, 'max_steps: "12"\r\nengine: Local\r\nseed: 010\r\n', encoding))
    assert (settings.max_steps, settings.engine, settings.seed) == (12, "local", 10)


def test_an_empty_file_gives_the_defaults(tmp_path):
    assert load_settings(config(tmp_path, "# nothing\n")) == load_settings()


def test_files_beside_the_settings_are_found_from_anywhere(tmp_path):
    (tmp_path / "mine.j2").touch()
    (tmp_path / "site.yaml").touch()
    settings = load_settings(config(tmp_path, "worlds: site.yaml, cross_dock\nmodels: [{prompt: mine.j2}]"))
    assert settings.worlds == (str(tmp_path / "site.yaml"), "cross_dock")
    assert settings.models[0].prompt == str(tmp_path / "mine.j2")


def test_the_papers_table_is_found_by_name_and_has_fourteen_rows():
    settings = load_settings("paper-table")
    assert (len(settings.models), settings.repeats) == (14, 3)


BOMB = "a: &a [1, 1, 1, 1, 1, 1, 1, 1, 1]\n" + "".join(
    f"{b}: &{b} [{', '.join(['*' + a] * 9)}]\n" for a, b in zip("abcdefghi", "bcdefghij", strict=True)
)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("max_step: 5", "Unknown key 'max_step'. Did you mean 'max_steps'"),
        ("body: {raduis: 1}", "body: Unknown key 'raduis'. Did you mean 'radius'"),
        ("models: [{lable: x}]", r"models\[0\]: Unknown key 'lable'. Did you mean 'label'"),
        ("frozen: true", "Did you mean 'movers.frozen'"),
        ("namespace: süd", "is no ROS name"),
        ("{start: '2,9', goal: '1,1'}", "start: Give X,Y,YAW"),
        ("warning: {top: 0.8, bottom: 0.55}", "holds next to no pixel"),
        ("max_steps: many", "max_steps: .*integer.*'many'"),
        ("stride: .nan", "stride: .*finite"),
        ("seed: 1\nseed: 2", "line 2: .*'seed' appears twice"),
        ("seed: 1\n  bad: [", "line 2: this is not valid YAML"),
        ("```yaml\nseed: 1\n```", "line 1: this is a Markdown fence"),
        ("seed: 1\nlimit:\xa02", "line 2: this has a no-break space"),
        ("- 1", "key: value"),
        ("start: 1,2,0", "start and goal go together"),
        ("seed: !!python/object/apply:os.getpid []", "not valid YAML"),
        (BOMB, "past the limit"),
        ("[" * 50 + "]" * 50, "past the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_wrong_file_is_refused_with_its_name_and_the_cause(tmp_path, text, said):
    with pytest.raises(InputError, match=f"settings.yaml.*{said}"):
        load_settings(config(tmp_path, text))


def test_a_folder_in_place_of_the_file_is_named(tmp_path):
    with pytest.raises(InputError, match="Is a directory"):
        load_settings(tmp_path)
