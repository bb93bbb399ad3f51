"""Fit ranking/prior/weights.json to searches. The sources are as for `eval relevance`."""

import argparse
import json
from pathlib import Path

import numpy as np

from likewise.common.progress import silent
from likewise.encoders import DEFAULT
from likewise.evaluation.experiment import Experiment
from likewise.evaluation.relevance.fitting import fit
from likewise.evaluation.relevance.sources import Source
from likewise.evaluation.relevance.trials import search_all
from likewise.ranking.prior import weights

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("sources", type=Path, nargs="+")
parser.add_argument("--libraries", type=int, default=4, help="How many of each source.")
parser.add_argument("--passes", type=int, default=2, help="The weights move the guesses and marks.")
given = parser.parse_args()

rng = np.random.default_rng(0)
sources = [Source.load(source, DEFAULT, silent) for source in given.sources]
sources += [Source.invented(rng, *size) for size in ((8, 60), (12, 130), (30, 40), (80, 20))]
for _ in range(given.passes):
    found = fit(search_all(sources, Experiment(), given.libraries), weights.fitted())
    weights.FILE.write_text(json.dumps(found, indent=1) + "\n")
    weights.fitted.cache_clear()
