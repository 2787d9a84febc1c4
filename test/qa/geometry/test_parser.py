import json
import random
import re
from pathlib import Path

import pytest

from industrynav_ros.core.errors import InputError
from industrynav_ros.qa.geometry.parser import kinds_named, parse

KINDS = {"P": "pallet", "T": "transporter", "S": "shelf", "B": "buffer"}
CHOOSING = ("leftmost", "rightmost", "middle", "nearest", "farthest", "empty", "loaded")
MARKS = re.compile(r"\b([PTSB])\1?\b")


def paraphrases():
    files = (Path(__file__).parent / name for name in ("paraphrases.txt", "wordings.txt"))
    for line in "".join(file.read_text() for file in files).splitlines():
        if line.startswith("="):
            program = line[2:]
        elif line and not line.startswith("#"):
            yield line, program


def marked(question):
    """The question with its marks, and the letter of each."""
    letters = "".join(found[1] * (3 if len(found[0]) > 1 else 1) for found in MARKS.finditer(question))
    return MARKS.sub(lambda found: " ".join(["<mask>"] * (3 if len(found[0]) > 1 else 1)), question), letters


def shape(step, letters):
    if step.regions:
        return "".join(sorted({letters[region] for region in step.regions})) * min(len(step.regions), 2)
    inputs = [shape(one, letters) for one in step.inputs]
    return step.call(sorted(inputs) if step.name == "distance" else inputs) if inputs else step.name


def same_either_way(program):
    pair = re.fullmatch(r"distance\((\w+(?:\(.*?\))?), (.*)\)", program)
    return f"distance({', '.join(sorted(pair.groups()))})" if pair else program


def misread(cases):
    faults = []
    for question, expected in cases:
        text, letters = marked(question)
        try:
            program = parse(text)
        except InputError as error:
            faults.append(f"{question} -> {error}")
            continue
        found = shape(program.step, letters)
        if found != same_either_way(expected) or program.kinds != tuple(KINDS[one] for one in letters):
            faults.append(f"{question} -> {found} {program.kinds}")
    return faults


def test_every_paraphrase_becomes_its_program():
    assert misread(paraphrases()) == []


def with_typo(question, draw):
    word = draw.choice(list(re.finditer(r"\b[a-z]{4,}\b", question)))
    at = draw.randrange(word.start() + 1, word.end() - 1)
    slips = ("", question[at + 1] + question[at], question[at] * 2, draw.choice("asdfghjkl"))
    slip = draw.randrange(4)
    return question[:at] + slips[slip] + question[at + 1 + (slip == 1) :]


def test_a_typo_seldom_changes_the_program():
    draw = random.Random(0)
    cases = [(with_typo(question, draw), program) for question, program in paraphrases() for _ in range(3)]
    assert len(misread(cases)) < 0.03 * len(cases)


@pytest.mark.parametrize(
    ("question", "subject"),
    [
        ("Is pallet P left of pallet P?", 0),
        ("Does pallet P appear on the right side of pallet P?", 0),
        ("Relative to pallet P, is pallet P on the left or the right?", 1),
        ("On which side of pallet P is pallet P?", 1),
    ],
)
def test_the_side_is_that_of_the_subject(question, subject):
    assert parse(marked(question)[0]).step.inputs[0].regions == (subject,)


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ("What is for lunch?", "marks no region"),
        ("Which of the pallets PP is blue?", "how to choose"),
        ("How far apart are the pallets PP?", "two regions"),
        ("How many pallets are in the buffer B?", "no pallet to count"),
        ("left " * 500 + "P", "limit"),
    ],
)
def test_a_question_without_a_program_says_why(question, cause):
    with pytest.raises(InputError, match=cause):
        parse(marked(question)[0])


@pytest.mark.parametrize(
    "question",
    [
        "How many of the pallets PP are not in the left buffer of BB?",
        "Is pallet P closer than pallet P?",
        "Of the pallets P P, how far is the nearest?",
        "Which of the pallets PP is behind the transporter T?",
        "Which of the pallets PP has the colour of the shelf S?",
        "How many of the pallets PP are within 3 metres of the transporter T?",
        "Of the middle buffers BB and the pallets PP, how many pallets are in the left buffer?",
    ],
)
def test_a_meaning_beyond_the_grammar_is_doubted(question):
    assert parse(marked(question)[0]).doubts


def test_kinds_are_read_from_a_question_without_a_program():
    assert kinds_named("Is the shelf <mask> as blue as <mask>, or <mask>?") == ("shelf", None, None)


def test_any_jumble_of_words_gives_a_program_or_a_reason():
    draw = random.Random(0)
    vocabulary = [word for question, _ in paraphrases() for word in question.split()]
    understood = 0
    for _ in range(2000):
        text, letters = marked(" ".join(draw.choices(vocabulary, k=draw.randint(1, 25))))
        try:
            assert parse(text).step.mentioned() <= set(range(len(letters)))
            understood += 1
        except InputError:
            assert len(kinds_named(text)) <= len(letters)
    assert 0 < understood < 2000


def reference_steps(text):
    """The steps that a reference answer takes, each with the region that it finds."""
    region = r"\[Region (\d+)\]"
    cues = {
        "leftmost": rf"{region} is the (?:leftmost|shelf on the left)",
        "rightmost": rf"{region} is the (?:rightmost|shelf on the right)",
        "middle": rf"{region} is the middle",
        "nearest": rf"{region} is (?:the )?(?:closest|nearest|shortest)",
        "empty": rf"transporter {region} (?:is (?:currently )?empty|is not|has an empty)",
    }
    return [(name, int(found)) for name, cue in cues.items() for found in re.findall(cue, text)]


def choices(step):
    """Each step that chooses, with the regions that it chooses from."""
    own = [(step.name, step.inputs[0].regions)] if step.inputs and step.name in CHOOSING else []
    return own + [found for one in step.inputs for found in choices(one)]


def follows(program, text):
    said, made = reference_steps(text), choices(program.step)
    said = [(name, region) for name, region in said if program.kinds.count(program.kinds[region]) > 1]
    named = {int(number) for number in re.findall(r"Region (\d+)", text)}
    return (
        len(said) == len(made)
        and all(any(name == its and region in among for its, among in made) for name, region in said)
        and named <= program.step.mentioned()
    )


def test_the_real_questions_parse_to_the_steps_of_their_reference_answers(test_data):
    real = json.loads((test_data / "warehouse-qa" / "questions-without-masks.json").read_text())
    programs = [parse(one["question"]) for one in real]
    assert [program.category for program in programs] == [one["category"] for one in real]
    assert not any(None in program.kinds for program in programs)
    for one, program in zip(real, programs, strict=True):
        is_garbled = "middlethe" in one["question"]
        is_mislabelled = re.search("rightmost pallet.* rightmost", one["question"]) and re.search(
            "leftmost pallet", one["freeform_answer"]
        )
        assert follows(program, one["freeform_answer"]) != bool(is_garbled or is_mislabelled), one
        assert bool(program.doubts) == is_garbled, one


@pytest.mark.parametrize(
    "question",
    [
        "How far is the transporter T from the leftmost buffer area in BB?",
        "What is the exact distance to the shelf S from the pallet on the extreme right among PP?",
        "What is the total number of pallets PP in the buffer of BB closest to the shelf on the left of SS?",
    ],
)
def test_a_missing_space_between_two_words_changes_nothing(question):
    text = marked(question)[0]
    gaps = [found.start() for found in re.finditer(r"(?<=[a-z]) (?=[a-z])", text)]
    assert {parse(text[:at] + text[at + 1 :]).step for at in gaps} == {parse(text).step}
