"""WordNet for METEOR, from NLTK's data or from the system's own copy."""

import io
import os
import warnings
from functools import cache
from pathlib import Path
from typing import Any

import nltk
from nltk.corpus.reader.wordnet import WordNetCorpusReader

_SYSTEM_FOLDER = "/usr/share/wordnet"
_TOPICS = 45
NO_WORDNET = (
    "it needs WordNet. Run `sudo apt install wordnet-base` or `python -m nltk.downloader wordnet`, "
    "and score again"
)


class _SystemWordNet(WordNetCorpusReader):  # type: ignore[misc]
    """Debian's copy lacks the names of topics and the index of senses. Synonyms need neither."""

    def open(self, file: str) -> Any:
        if file == "lexnames":
            return io.StringIO("".join(f"{number} topic{number} 0\n" for number in range(_TOPICS)))
        return super().open(file)

    def map_wn(self, version: str = "wordnet") -> None:
        return None


def find_wordnet() -> Any | None:
    """WNSEARCHDIR is WordNet's own name for its folder."""
    return _load(Path(os.environ.get("WNSEARCHDIR", _SYSTEM_FOLDER)))


@cache
def _load(folder: Path) -> Any | None:
    try:
        nltk.corpus.wordnet.ensure_loaded()
        return nltk.corpus.wordnet
    except LookupError:
        if not (folder / "data.noun").is_file():
            return None
    nltk.data.path.append(str(folder))  # NLTK reads corpora only from the folders on this list.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The multilingual functions")
        return _SystemWordNet(str(folder), None)
