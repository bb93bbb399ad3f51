"""Common English nouns in an encoder's space. They tell how general a phrase is, and its kinds.

scripts/make_nouns.py and make_languages.py write the files beside this one. NOTICE has their terms.
A stored tag names nouns by their places, so a change of the list is a change of format.
"""

import json
import logging
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np

from likewise.common.arrays import Floats, softmax, unit
from likewise.common.machine import cache_folder, replacing, workers
from likewise.encoders.base import Encoder
from likewise.ranking.query import Text
from likewise.text.phrasing import gist

FOLDER = Path(__file__).parent
PROMPT = "a photo of {}"
#: How fast a noun stops counting as near a phrase, by their cosine.
SHARPNESS = 10
#: So many phrases are encoded in one call, and so many nouns tell the usual generality.
BATCH, MEASURED = 50, 50
#: A translation's cosines with the English nouns are lower, so they are raised by this share.
#: Otherwise a common word would pass for a rare one, whose pictures must fit far better.
TRANSLATED = 0.3
#: From English at 0 to other languages at 1, a phrase starts to count as foreign here, and then
#: does in full. Names and codes lie below that.
FOREIGN = 0.4, 0.7

logger = logging.getLogger(__name__)


class Nouns:
    def __init__(self, encoder: Encoder) -> None:
        prompts = [PROMPT.format(noun) for noun in _listed()["zipf"]]
        if (shipped := shipped_for(encoder)).is_file():
            vectors = np.load(shipped)
        else:
            vectors = encoded_once(encoder, prompts)
        self._logit, self.vectors = encoder.logit(), unit(vectors.astype(np.float32))
        self._centre = self.vectors.mean(0)
        self._centred = unit(self.vectors - self._centre)
        self._uses = 10 ** np.fromiter(_listed()["zipf"].values(), float)
        places = np.arange(0, len(prompts), len(prompts) // MEASURED)
        cosines = self._centred[places] @ self._centred.T
        cosines[np.arange(len(places)), places] = -1
        self._usual = float(self._nearby(cosines).mean())
        languages = shipped_for(encoder, "languages")
        self._languages = np.load(languages) if languages.is_file() else None

    def text(self, phrase: str, vector: Floats) -> Text:
        """The encoder's logit is lower for a phrase that people use more, even where it fits."""
        cosines = self._centred @ unit(unit(vector) - self._centre)
        cosines *= 1 + TRANSLATED * self._foreignness(vector)
        senses = [
            _listed()["kinds"][n]
            for n in _listed()["senses"].get(gist(phrase).partition("(")[0], ())
        ]
        kinds = max(senses, key=lambda places: cosines[places].mean(), default=())
        # Without a logit, a phrase's fits are centred, which already takes its level away.
        generality = float(self._nearby(cosines)) - self._usual if self._logit else 0
        return Text(vector, self._logit, generality, self.vectors, kinds)

    def named(self, images: Floats) -> Floats | None:
        """A unit row for each of some unit vectors, by which images of one noun are alike."""
        return np.sqrt(softmax(self._logit[0] * images @ self.vectors.T)) if self._logit else None

    def _foreignness(self, vector: Floats) -> float:
        """From 0 to 1. Whatever they mean, other languages lie to one side of English."""
        if self._languages is None:
            return 0
        return float(np.interp(np.append(unit(vector), 1) @ self._languages, FOREIGN, (0, 1)))

    def _nearby(self, cosines: Floats) -> Floats:
        return np.asarray(np.log(np.exp(SHARPNESS * cosines) @ self._uses))


def count() -> int:
    return len(_listed()["zipf"])


def shipped_for(encoder: Encoder, kind: str = "nouns") -> Path:
    """Where some vectors are, if they come with Likewise. A revision names the weights."""
    return FOLDER / f"{kind}-{sha256(encoder.revision.encode()).hexdigest()[:8]}.npy"


def encoded_once(encoder: Encoder, texts: Sequence[str]) -> Floats:
    """The vectors of a fixed list of phrases. All of a user's collections share them."""
    key = sha256(repr((type(encoder), encoder.identity, texts)).encode()).hexdigest()[:16]
    file = cache_folder() / f"phrases-{key}.npy"
    with suppress(OSError, ValueError, EOFError):
        return np.asarray(np.load(file))
    logger.info("Encoding %s common words with %s, once.", f"{len(texts):,}", encoder.name)
    with workers() as pool:
        batches = (texts[start : start + BATCH] for start in range(0, len(texts), BATCH))
        vectors = unit(np.vstack([*pool.map(encoder.encode_text, batches)], dtype=np.float32))
    with suppress(OSError), replacing(file) as scratch, scratch.open("wb") as stream:
        np.save(stream, vectors)
    return vectors


@cache
def _listed() -> Any:
    return json.loads((FOLDER / "nouns.json").read_bytes())
