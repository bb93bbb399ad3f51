import numpy as np

from likewise.encoders import create
from likewise.learning.evidence import Evidence, MarkedSearch
from likewise.learning.selection import select


def evidence_where(*, noise_is_shared):
    """Twelve concepts are searched for, in a collection that mostly holds other things.

    Each concept varies widely in two directions: the same for all, or else two of its own, in
    which the other concepts are told apart.
    """
    rng, concept = np.random.default_rng(0), np.arange(720) % 12
    loud = np.arange(24) // 2 == (0 * concept if noise_is_shared else concept)[:, None]
    vectors = 0.6 * rng.normal(size=(12, 24))[concept] + rng.normal(size=(720, 24)) * (
        0.3 + 2.5 * loud
    )
    vectors = np.vstack([vectors, rng.normal(size=(1500, 24))])
    searches = []
    for _ in range(120):
        example, *seen = rng.permutation(720)[:80].tolist()
        yes = [row for row in seen if concept[row] == concept[example]]
        searches.append(MarkedSearch("ana", None, [example], [], yes, [*{*seen} - {*yes}]))
    return Evidence(vectors.astype(np.float32), np.arange(len(vectors)), searches)


def test_a_model_that_helps_its_own_concepts_and_harms_others_is_vetoed():
    for shared, outcome in ((True, "adopted"), (False, "harmful")):
        evidence = evidence_where(noise_is_shared=shared)
        choice = select(evidence, evidence.blank(create("external")))
        assert (choice.outcome, choice.over_blank.confidence > 0.9) == (outcome, True)
