import numpy as np

from likewise.learning.evidence import Evidence, MarkedSearch
from likewise.learning.selection import select


def evidence_where(others_differ_in):
    """Twelve concepts are searched for, in a collection that mostly holds other things.

    Each vector has two halves. Six concepts show in the first half, while the second is noise.
    The other six show in the half that is given.
    """
    rng, concept = np.random.default_rng(0), np.arange(720) % 12
    half = np.where(concept < 6, 0, others_differ_in)
    vectors = 1.3 * rng.normal(size=(720, 2, 16))
    vectors[np.arange(720), half] = rng.normal(size=(12, 16))[concept] + 0.3 * vectors[:, 0]
    vectors = np.vstack([vectors.reshape(720, 32), rng.normal(size=(1500, 32))])
    searches = []
    for _ in range(120):
        example, *seen = rng.permutation(720)[:80].tolist()
        yes = [row for row in seen if concept[row] == concept[example]]
        searches.append(MarkedSearch("ana", None, [example], [], yes, [*{*seen} - {*yes}]))
    return Evidence(vectors.astype(np.float32), np.arange(len(vectors)), searches)


def test_a_model_that_helps_its_own_concepts_and_harms_others_is_vetoed():
    for half, outcome in ((0, "adopted"), (1, "harmful")):
        evidence = evidence_where(others_differ_in=half)
        choice = select(evidence, evidence.blank(mixed_units=False))
        assert (choice.outcome, choice.over_blank.confidence > 0.9) == (outcome, True)
