"""Each expected value is one that the metric's own library documents, or is worked out here."""

import math

import pytest

from industrynav_ros.city.embodied.text_metrics import TextSample, Unavailable, measure
from support.extras import skip_without

skip_without("nltk", "sentence_transformers")
pytestmark = pytest.mark.xdist_group("torch")

# The example of Papineni et al. (2002), which NLTK's documentation scores.
GUIDE = TextSample(
    "It is a guide to action which ensures that the military always obeys the commands of the party",
    [
        "It is a guide to action that ensures that the military will forever heed Party commands",
        (
            "It is the guiding principle which guarantees the military forces always "
            "being under the command of the Party"
        ),
        "It is the practical guide for the army always to heed the directions of the party",
    ],
)


def measured(metric, *samples):
    try:
        return measure(metric, samples)
    except Unavailable as reason:
        pytest.skip(f"{metric}: {reason}")


def test_bleu_is_that_of_nltks_example():
    found = [measure(f"BLEU-{order}", [GUIDE])[0] for order in (1, 2, 3, 4)]
    assert found == pytest.approx([100 * 17 / 18, 74.53, 62.40, 50.45], abs=0.01)


def test_meteor_is_that_of_nltks_example_and_knows_synonyms():
    synonym, stranger = (
        TextSample("the red auto", ["the red car"]),
        TextSample("the red tree", ["the red car"]),
    )
    whole, two_thirds = 100 * (1 - 0.5 / 3**3), 100 * 2 / 3 * (1 - 0.5 / 2**3)
    assert measured("METEOR", GUIDE, synonym, stranger) == pytest.approx([69.44, whole, two_thirds], abs=0.01)


def test_without_wordnet_meteor_says_how_to_get_it(monkeypatch, tmp_path):
    class Absent:
        def ensure_loaded(self):
            raise LookupError

    monkeypatch.setenv("WNSEARCHDIR", str(tmp_path))
    monkeypatch.setattr("nltk.corpus", type("Corpora", (), {"wordnet": Absent()}))
    with pytest.raises(Unavailable, match="wordnet-base"):
        measure("METEOR", [GUIDE])


def test_rouge_l_is_that_of_its_readme_and_stems():
    readme = TextSample(
        "The quick brown dog jumps on the log.", ["The quick brown fox jumps over the lazy dog"]
    )
    own_test, stems = (
        TextSample("testing two", ["testing one two"]),
        TextSample("parked cars", ["x", "parking car"]),
    )
    assert measure("ROUGE-L", [readme, own_test, stems]) == pytest.approx([100 * 10 / 17, 80, 100], abs=1e-3)


def test_only_the_start_of_an_endless_dialogue_is_compared():
    assert measure("BLEU-1", [TextSample("word " * 100_000, ["word " * 600])]) == [100 * 600 / 6000]


def test_cider_follows_its_definition():
    """Every n-gram is in one sample's references at most, so all weigh the same."""
    same, short = (
        TextSample("A red bus stops.", ["a red bus stops"]),
        TextSample("two trees", ["two trees stand here"]),
    )
    cosines = [2 / math.sqrt(2 * 4), 1 / math.sqrt(1 * 3), 0, 0]
    expected = 1000 * sum(cosines) / 4 * math.exp(-(2**2) / (2 * 6**2))
    assert measure("CIDEr", [same, short]) == pytest.approx([1000, expected], abs=1e-3)
    with pytest.raises(Unavailable, match="two cases"):
        measure("CIDEr", [same])


def test_cider_is_that_of_the_aac_metrics_readme():
    """pycocoevalcap's own example needs all of COCO's captions. This library reproduces its scores."""
    heard = [
        "a man speaks.",
        "someone speaks.",
        "a man is speaking while a bird is chirping in the background",
    ]
    samples = [
        TextSample("a man is speaking", heard),
        TextSample("rain falls", ["rain is falling hard on a surface"]),
    ]
    assert measure("CIDEr", samples) == pytest.approx([136.41, 55.87], abs=0.01)


def test_cider_is_what_pycocoevalcap_gives_for_the_same_words():
    from pycocoevalcap.cider.cider import Cider

    samples = [
        TextSample("A red bus, on the left.", ["The red bus is on my left.", "On the left!"]),
        TextSample("About 12.5 metres.", ["The bus is about 12.5 metres away."]),
        TextSample("", ["A two-storey house is on my left."]),
    ]
    references = {
        "a": ["the red bus is on my left", "on the left"],
        "b": ["the bus is about 12.5 metres away"],
        "c": ["a two-storey house is on my left"],
    }
    replies = {"a": ["a red bus on the left"], "b": ["about 12.5 metres"], "c": [""]}
    _, each = Cider().compute_score(references, replies)
    assert each[0] > 0 < each[1]
    assert measure("CIDEr", samples) == pytest.approx(list(100 * each), abs=1e-3)


def test_the_tf_idf_cosine_follows_scikit_learns_formula():
    rare = math.log((1 + 2) / (1 + 1)) + 1  # "red" is in both. Each text has two terms that the other lacks.
    samples = [TextSample("red car", ["red bus", "old tree"]), TextSample("3", ["3"])]
    assert measure("TF-IDF", samples) == pytest.approx([100 / (1 + 2 * rare**2), 0], abs=1e-3)


def test_similarity_is_that_of_the_sentence_transformers_readme():
    lovely, sunny, drove = (
        "The weather is lovely today.",
        "It's so sunny outside!",
        "He drove to the stadium.",
    )
    found = measured(
        "similarity",
        TextSample(lovely, [drove, sunny]),
        TextSample(lovely, [drove]),
        TextSample(sunny, [drove]),
    )
    assert found == pytest.approx([66.60, 10.46, 14.11], abs=0.02)
