"""Every number that shapes relevance. docs/learning.md says what each one gains."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from likewise.arrays import Floats

#: Written by scripts/fit_relevance.py.
WEIGHTS = Path(__file__).with_name("weights.json")

#: Named numbers that a logistic regression weighs: one for each image, or one for a whole search.
Cues = Mapping[str, Floats | float]


@dataclass(frozen=True)
class Settings:
    #: The weight of each cue, in each of the logistic regressions.
    weights: Mapping[str, Mapping[str, float]]

    # Words
    #: At most this share of a picture's fit to the words comes from its best part.
    parts_in_words: float = 0.7
    #: The best of a picture's parts has a higher logit than the whole by about this, by chance.
    luck_of_parts: float = 2.3

    # The regression on looks, in which a yes has the target 1 and the weight 1
    no_target: float = -0.15
    no_weight: float = 0.7
    #: The collection's sample, with the target 0, weighs this much in all.
    background: float = 70.0
    #: That holds from this many kinds of picture on. With fewer, much of the sample is wanted.
    varied: float = 85.0
    #: All the yeses that memory recalls weigh at most this much, and so do its noes.
    recalled: float = 12.0
    #: So many of the best unmarked images vote as guesses. The nth counts 1 / (1 + n / fade).
    guesses: int = 30
    fade: float = 5.0
    #: That is times this weight, and this power of its score's share of the best score.
    guess_weight: float = 0.7
    guess_power: float = 4.0
    #: Each no that scored well weakens the guesses, until this many more yeses make up for it.
    guess_noes: float = 0.5
    #: At most this share of the score comes from a second regression, on parts.
    parts_in_looks: float = 0.85
    #: That regression gives lower scores, so they are multiplied by this.
    gain_of_parts: float = 1.3
    #: The weight of a Gaussian kernel, for features that no straight border divides.
    kernel: float = 20.0
    #: The weight of a learned concept that only guesses point to. One of the examples' has 2.
    guessed_concepts: float = 0.2

    # Descriptions
    #: The log odds that a request means what descriptions say, and not what pictures show: for
    #: one plain word; more for each further word; for each with a capital; and for a proper name.
    naming: tuple[float, float, float, float] = (-3.0, 2.0, 1.0, 5.0)
    #: The chance that a description is right, and that it holds for a photo of the same hour.
    described: float = 0.95
    occasion: float = 0.3

    # Requests
    #: The weight of the log chance that an image shows every thing of a list.
    clauses: float = 2.0
    #: What must not show counts by its log odds plus this, since a glimpse of it is too much.
    unwanted: float = 0.5
    #: The log odds that writing of all the words adds.
    lettering: float = 4.0
    #: The log odds that a request is for writing, if its words are plain, and if one is a name.
    writing: tuple[float, float] = (-3.0, 2.0)
    #: What it adds to those that no picture shows the thing.
    writing_alone: float = 4.0

    # Marks
    #: The share of marks that are taken to be slips.
    slips: float = 0.03
    #: After so many yeses, the weights are halfway to those of a search with many.
    halfway: float = 5.0
    #: The standard deviation of a search's own offset, in log odds.
    doubt: float = 2.5
    #: That of the logarithm of a search's own weight for each signal.
    reweighing: float = 0.4
    #: Marks on like images are not independent. So all the yeses, or all the noes, count as fewer,
    #: and never as more than so many.
    most_marks: float = 40.0
    #: A border is likelier in a valley of the scores, by this power of the valley's depth.
    valley: float = 2.0

    # Labellings
    #: A class ends at this logit of its words: a share of their peak, and a constant.
    class_border: tuple[float, float] = (0.7, -3.6)
    #: What it adds to the log odds that any picture shows the words, that they name a class.
    class_expected: float = 2.0
    #: For a class without words, the log odds between a stranger and the peak of its looks.
    class_looks: float = 6.0
    #: How far the classes are drawn toward one size, from 0 to 1.
    class_balance: float = 0.5
    #: What the prior's log odds are multiplied by. If it doubts too much, labels that merely
    #: confirm it come as a surprise, and spread to the class's cousins.
    class_trust: float = 1.5
    #: The standard deviation of the shift that labels give to the log odds of "none of these".
    class_room: float = 1.5
    #: The variance of a label that its neighbours do not share.
    class_noise: float = 0.1
    #: The weights of a guess and of a label in the regression, whose penalty is 1.
    class_guess: float = 10.0
    class_label: float = 50.0
    #: The log odds that the regression's whole range is worth: a constant, and so much times the
    #: logarithm of the number of classes, since each rival takes some of the chance.
    class_sharpness: tuple[float, float] = (4.0, 1.6)

    @staticmethod
    @cache
    def fitted() -> "Settings":
        return Settings(json.loads(WEIGHTS.read_text()))

    def odds(self, regression: str, cues: Cues) -> Floats:
        """The log odds that one of the regressions gives."""
        weights = self.weights[regression]
        return np.asarray(sum(weights.get(name, 0) * value for name, value in cues.items()))
