"""Fit the weights in src/likewise/ranking/weights.json. The sources are as for `eval relevance`."""

import argparse
import json
from pathlib import Path

from likewise.encoders import DEFAULT
from likewise.evaluation.relevance.fitting import fit
from likewise.evaluation.relevance.photos import Photos
from likewise.evaluation.relevance.study import run, trials
from likewise.progress import silent
from likewise.ranking.settings import WEIGHTS, Settings

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("sources", type=Path, nargs="+")
parser.add_argument("--libraries", type=int, default=16, help="How many of each source.")
parser.add_argument("--passes", type=int, default=1, help="The weights move the guesses and marks.")
given = parser.parse_args()

sources = [Photos.load(source, DEFAULT, silent) for source in given.sources]
drawn, settings = trials(sources, given.libraries, seed=0), Settings.fitted()
for _ in range(given.passes):
    settings = fit(run(drawn, settings, silent), settings)
WEIGHTS.write_text(json.dumps(settings.weights, indent=1, sort_keys=True) + "\n")
