"""`learn`: read the log, test what can be learned from it, and adopt what helps."""

from collections import Counter
from dataclasses import asdict

import numpy as np

from likewise.common.arrays import top
from likewise.common.machine import one_blas_thread
from likewise.common.progress import Progress
from likewise.indexing.active_encoder import ActiveEncoder
from likewise.learning.build_evidence import gather
from likewise.learning.evidence import Evidence
from likewise.learning.recipes import Recipe, candidates
from likewise.learning.report import Concept, LearnReport
from likewise.learning.selection import ActiveModelRecipe, Choice, CrossValidation, select
from likewise.ranking.images.model import Model
from likewise.records.results import ModelInfo
from likewise.store import Store
from likewise.text.phrasing import gist

EXEMPLARS = 6
DISTRUSTED = 0.5


def learn(store: Store, encoder: ActiveEncoder, method: str, progress: Progress) -> LearnReport:
    """Folds run in parallel, so BLAS gets one thread: its own would busy-wait for a free core."""
    candidates(method)  # refuses an unknown method before any waiting
    with store.database.exclusively("learn"), one_blas_thread:
        store.models.unpin()
        state = store.state()
        incumbent = next((_incumbent(info) for info in store.models.all() if info.active), None)
        choice, concepts, marked, queries = Choice("too small"), [], [], 0
        if store.rows.stored().any():
            evidence, ids = gather(store, encoder)
            blank = evidence.blank(encoder())
            choice = select(evidence, blank, method, incumbent, progress)
            concepts = _describe(choice.model, evidence, ids) if choice.model else []
            marked = [search for search in evidence.searches if not search.is_clicks]
            queries = len(evidence.searches) - len(marked)
        report = LearnReport(
            outcome=choice.outcome,
            method=method,
            settings=choice.recipe.settings if choice.recipe else {},
            model=None if choice.outcome == "withdrawn" else state.model,
            searches=len(marked),
            marks=sum(len(search.yes) + len(search.no) for search in marked),
            gain=choice.over_blank.mean,
            margin=choice.over_blank.margin,
            confidence=choice.over_blank.confidence,
            held_out=choice.over_blank.searches,
            gain_over_active=choice.over_active.mean,
            gain_on_new_concepts=choice.unseen_concepts.mean,
            concepts=concepts,
            phrases=len({gist(search.text) for search in marked if search.text}),
            distrusted=sorted(user for user, trust in choice.trust.items() if trust < DISTRUSTED),
            strength=choice.strength,
            queries=queries,
        )
        if choice.model is not None:
            summary = asdict(report)
            del summary["model"]
            report.model = store.models.adopt(choice.model.to_bytes(), summary, state)
        elif choice.outcome == "withdrawn":
            store.models.withdraw()
        store.models.note_learned(state.marks, choice.trust)
    return report


def refit(store: Store, encoder: ActiveEncoder, version: int) -> None:
    """Make a model again from its own settings, and from what is left of the marks that it knew."""
    if store.models.arrays(version) is not None or not store.rows.stored().any():
        return
    state, info = store.state(), store.models.get(version)
    evidence, ids = gather(store, encoder, info.marks)
    model = evidence.blank(encoder())
    if evidence.searches:
        validation = CrossValidation(evidence, model)
        model = validation.fitter.fit(_incumbent(info).recipe, validation.evidence)
    concepts = [asdict(concept) for concept in _describe(model, evidence, ids)]
    store.models.refill(version, model.to_bytes(), info.summary | {"concepts": concepts}, state)


def _incumbent(info: ModelInfo) -> ActiveModelRecipe:
    recipe = Recipe(info.summary["method"], info.summary["settings"])
    return ActiveModelRecipe(recipe, info.marks, info.outdated)


def _describe(model: Model, evidence: Evidence, ids: list[str | None]) -> list[Concept]:
    """Name each concept by the words of the searches that wanted it, and show what they wanted."""
    if model.concepts is None:
        return []
    liked = np.unique(evidence.wanted.indices)
    membership = model.features(evidence.vectors[liked])[:, model.look_width :]
    wanted, unwanted = evidence.wanted[:, liked], evidence.unwanted[:, liked]
    concept_of, sizes = (wanted @ membership).argmax(1), wanted.sum(1)
    concepts = []
    for number, members in enumerate(membership.T):
        # As in clustering, it takes two wanted images to say what a search was after.
        fits = (sizes >= 2) & (wanted @ (members > 0) > sizes / 2)
        theirs = np.flatnonzero((concept_of == number) & fits)
        texts = Counter(filter(None, (evidence.searches[n].text for n in theirs.tolist())))
        votes = (wanted[theirs] - unwanted[theirs]).sum(0).clip(0)
        worth = members * (np.log1p(votes) if len(theirs) else membership.argmax(1) == number)
        best = [place for place in top(worth, 2 * EXEMPLARS) if worth[place] > 0]
        images = [id_ for row in liked[best] if (id_ := ids[row])]
        name = texts.most_common(1)[0][0] if texts else None
        searches = int(model.concepts.searches[:, number].sum())
        concepts.append(Concept(name, searches, images[:EXEMPLARS]))
    return concepts
