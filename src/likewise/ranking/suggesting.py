"""Which images to ask about next."""

from collections.abc import Callable

import numpy as np

from likewise.arrays import Floats, Ints, top, unit

#: The chance at which a mark is worth most: in doubt, but leaning to yes, which finds the rest.
MOST_TELLING = 0.7
#: A mark on one image nearly answers for another that looks the same.
REDUNDANCY = 0.7
CONSIDERED = 10  # for each that is asked for


def suggest(chances: Floats, scores: Floats, features: Callable[[Ints], Floats], k: int) -> Ints:
    """Places among the images, the most telling first. `features` gives those of some places."""
    worth = chances ** (2 * MOST_TELLING) * (1.001 - chances) ** (2 - 2 * MOST_TELLING)
    places = top(worth + 1e-6 * scores, CONSIDERED * k)
    worth, looks = worth[places] + 1e-9, unit(features(places))
    answered, chosen = np.zeros(len(places)), []
    for _ in range(min(k, len(places))):
        chosen.append(best := int(np.argmax(worth * (1 - REDUNDANCY * answered))))
        answered = np.maximum(answered, (looks @ looks[best]).clip(0, 1) ** 2)
        worth[best] = -1
    return places[chosen]
