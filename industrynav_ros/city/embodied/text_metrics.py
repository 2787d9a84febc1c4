"""How like its references a reply reads. Each metric is its library's, times 100, for each sample."""

import io
import logging
import os
import re
import warnings
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from industrynav_ros.core.extras import require_extra
from industrynav_ros.models.connect import prepare_torch
from industrynav_ros.models.model_files import disk_first

MAX_REPLY = 30_000
"""Characters that are compared. Only a dialogue of more than three turns can have more."""
SENTENCE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
_LIBRARIES = ("nltk", "rouge_score", "pycocoevalcap", "sklearn", "sentence_transformers")
_SYSTEM_FOLDER = "/usr/share/wordnet"
_TOPICS = 45
NO_WORDNET = (
    "it needs WordNet. Run `sudo apt install wordnet-base` or `python -m nltk.downloader wordnet`, "
    "and score again"
)


class TextSample(NamedTuple):
    reply: str
    references: Sequence[str]


class Unavailable(Exception):
    """Why a metric has no value."""


def require_libraries() -> None:
    require_extra("embodied", "Scoring text", *_LIBRARIES)


def bleu(order: int, samples: Sequence[TextSample]) -> list[float]:
    from nltk.translate.bleu_score import sentence_bleu

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # One for each reply that shares no 4-gram.
        return [sentence_bleu(*_tokens(sample), weights=order * (1 / order,)) for sample in samples]


def rouge_l(samples: Sequence[TextSample]) -> list[float]:
    from rouge_score.rouge_scorer import RougeScorer
    from rouge_score.tokenizers import DefaultTokenizer

    scorer = RougeScorer(["rougeL"], tokenizer=DefaultTokenizer(use_stemmer=True))
    return [scorer.score_multi(references, reply)["rougeL"].fmeasure for reply, references in samples]


def meteor(samples: Sequence[TextSample]) -> list[float]:
    from nltk.translate.meteor_score import meteor_score

    folder = Path(os.environ.get("WNSEARCHDIR", _SYSTEM_FOLDER))  # WordNet's own name for its folder.
    if (wordnet := _wordnet(folder)) is None:
        raise Unavailable(NO_WORDNET)
    return [meteor_score(*_tokens(sample), wordnet=wordnet) for sample in samples]


def cider(samples: Sequence[TextSample]) -> list[float]:
    """COCO's CIDEr-D. An n-gram weighs by how few of these samples' references hold it."""
    from pycocoevalcap.cider.cider import Cider

    references = {at: list(map(_words, sample.references)) for at, sample in enumerate(samples)}
    if len(samples) < 2 or not any(map(any, references.values())):
        raise Unavailable("it weighs words by their rarity, which takes at least two cases of a task")
    replies = {at: [_words(sample.reply)] for at, sample in enumerate(samples)}
    return list(Cider().compute_score(references, replies)[1])


def tfidf_cosine(samples: Sequence[TextSample]) -> list[float]:
    """What the EmbodiedCity code calls CIDEr: weights come from one reply and one reference."""
    return [max(_pair_cosine(reply, other) for other in references) for reply, references in samples]


def similarity(samples: Sequence[TextSample]) -> list[float]:
    texts = sorted({text for reply, references in samples for text in (reply, *references)})
    if isinstance(model := _sentence_model(), str):
        raise Unavailable(model)
    found = model.encode(texts, normalize_embeddings=True, show_progress_bar=False)
    vectors = dict(zip(texts, found, strict=True))
    return [max(float(vectors[reply] @ vectors[other]) for other in others) for reply, others in samples]


TEXT_METRICS: dict[str, Callable[[Sequence[TextSample]], list[float]]] = {
    **{f"BLEU-{order}": partial(bleu, order) for order in (1, 2, 3, 4)},
    "ROUGE-L": rouge_l,
    "METEOR": meteor,
    "CIDEr": cider,
    "TF-IDF": tfidf_cosine,
    "similarity": similarity,
}


def measure(metric: str, samples: Sequence[TextSample]) -> list[float]:
    bounded = [TextSample(reply[:MAX_REPLY], references) for reply, references in samples]
    return [round(100 * float(value), 4) for value in TEXT_METRICS[metric](bounded)]


def _tokens(sample: TextSample) -> tuple[list[list[str]], list[str]]:
    return [reference.split() for reference in sample.references], sample.reply.split()


def _words(text: str) -> str:
    """In lower case and without punctuation, like the output of COCO's tokenizer, which needs Java."""
    return " ".join(re.findall(r"\w+(?:[-.']\w+)*", text.lower()))


def _pair_cosine(first: str, second: str) -> float:
    from sklearn.feature_extraction.text import TfidfVectorizer

    try:
        rows = TfidfVectorizer(ngram_range=(1, 4)).fit_transform([first, second])
    except ValueError:  # Neither has a word of two letters.
        return 0.0
    return float(rows[0].multiply(rows[1]).sum())


@cache
def _sentence_model() -> Any:
    """The model that embeds sentences, or a text that says why it cannot be loaded."""
    prepare_torch("Sentence similarity")
    import transformers
    from sentence_transformers import SentenceTransformer

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    logging.getLogger("sentence_transformers").setLevel(logging.ERROR)
    try:
        return disk_first(SENTENCE_MODEL, partial(SentenceTransformer, SENTENCE_MODEL, device="cpu"))
    except Exception as error:  # The hub and the disk have errors of their own.
        return f"{SENTENCE_MODEL} did not load ({type(error).__name__}). Its first use needs the network"


@cache
def _wordnet(folder: Path) -> Any | None:
    """NLTK's own copy, or else the one in `folder`."""
    import nltk
    from nltk.corpus.reader.wordnet import WordNetCorpusReader

    class SystemWordNet(WordNetCorpusReader):  # type: ignore[misc]
        """Debian's copy lacks the names of topics and the index of senses. Synonyms need neither."""

        def open(self, file: str) -> Any:
            if file == "lexnames":
                return io.StringIO("".join(f"{number} topic{number} 0\n" for number in range(_TOPICS)))
            return super().open(file)

        def map_wn(self, version: str = "wordnet") -> None:
            return None

    try:
        nltk.corpus.wordnet.ensure_loaded()
        return nltk.corpus.wordnet
    except LookupError:
        if not (folder / "data.noun").is_file():
            return None
    nltk.data.path.append(str(folder))  # NLTK reads corpora only from the folders on this list.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The multilingual functions")
        return SystemWordNet(str(folder), None)
