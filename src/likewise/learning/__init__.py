"""`learn`: read the log, test what can be learned from it, and adopt what helps."""

from collections import Counter
from dataclasses import asdict
from typing import Any

import numpy as np

from likewise.arrays import top
from likewise.catalogue import Catalogue
from likewise.learning.gathering import gather
from likewise.learning.report import Concept, LearnReport
from likewise.progress import Progress
from likewise.ranking.model import Model
from likewise.store.models import ModelInfo
from likewise.training.evidence import Evidence
from likewise.training.recipes import Recipe, candidates
from likewise.training.selection import Incumbent, Verdict, select

EXEMPLARS = 6
DISTRUSTED = 0.5


def learn(catalogue: Catalogue, method: str, progress: Progress) -> LearnReport:
    candidates(method)
    store = catalogue.store
    with store.database.exclusively("learn"):
        marks, view = store.state().marks, catalogue.view()
        incumbent = next((_incumbent(info) for info in store.models.all() if info.active), None)
        verdict, concepts, searches, used = Verdict("too small"), [], 0, 0
        if view.count:
            evidence, ids = gather(catalogue, view, store.searches.everything())
            verdict = select(evidence, view.blank, method, incumbent, progress)
            concepts = _describe(verdict.model, evidence, ids) if verdict.model else []
            searches = len(evidence.searches)
            used = sum(len(search.yes) + len(search.no) for search in evidence.searches)
        phrases = verdict.model and verdict.model.phrases
        report = LearnReport(
            outcome=verdict.outcome,
            method=method,
            settings=verdict.recipe.settings if verdict.recipe else {},
            model=None if verdict.outcome == "withdrawn" else view.state.model,
            searches=searches,
            marks=used,
            gain=verdict.over_blank.mean,
            margin=verdict.over_blank.margin,
            confidence=verdict.over_blank.confidence,
            held_out=verdict.over_blank.searches,
            gain_over_active=verdict.over_active.mean,
            gain_on_new_concepts=verdict.unseen_concepts.mean,
            concepts=concepts,
            phrases=len(phrases.texts) if phrases else 0,
            distrusted=sorted(user for user, trust in verdict.trust.items() if trust < DISTRUSTED),
        )
        if verdict.model is not None:
            summary: dict[str, Any] = asdict(report)
            del summary["model"]
            report.model = store.models.adopt(verdict.model.to_bytes(), summary, marks, view.state)
        elif verdict.outcome == "withdrawn":
            store.models.withdraw()
        store.models.note_learned(marks)
    return report


def _incumbent(info: ModelInfo) -> Incumbent:
    recipe = Recipe(info.summary["method"], info.summary["settings"])
    return Incumbent(recipe, info.marks, info.outdated)


def _describe(model: Model, evidence: Evidence, ids: list[str | None]) -> list[Concept]:
    """Name each concept by its searchers' words, and pick images that show it."""
    if model.concepts is None:
        return []
    liked = np.unique(evidence.wanted.indices)
    membership = model.features(evidence.vectors[liked])[:, model.look_width :]
    wanted = evidence.wanted[:, liked]
    concept_of = (wanted @ membership).argmax(1)
    concepts = []
    for number, members in enumerate(membership.T):
        theirs = np.flatnonzero(concept_of == number)
        texts = Counter(
            filter(None, (evidence.searches[search].text for search in theirs.tolist()))
        )
        worth = members * (1 + np.log1p(wanted[theirs].sum(0)))
        images = [id_ for row in liked[top(worth, 2 * EXEMPLARS)] if (id_ := ids[row])]
        name = texts.most_common(1)[0][0] if texts else None
        searches = int(model.concepts.searches[:, number].sum())
        concepts.append(Concept(name, searches, images[:EXEMPLARS]))
    return concepts
