"""What `learn` did, as figures and in plain words."""

from dataclasses import dataclass

from likewise.common.messages import counted

ENOUGH_MARKS = 10


@dataclass(frozen=True)
class Concept:
    #: The words that its searchers used most, if they used any.
    name: str | None
    searches: int
    images: list[str]


@dataclass
class LearnReport:
    #: "adopted", "too small", "no gain", "harmful", "no better" or "withdrawn".
    outcome: str
    method: str
    settings: dict[str, float]
    #: The version of the model that is active now.
    model: int | None
    searches: int
    marks: int
    #: Points, out of 100, by which held-out searches were ranked better than with no model.
    gain: float
    #: Half the width of the gain's 95% interval.
    margin: float
    #: One less the p-value of a one-sided paired test of the gain.
    confidence: float
    held_out: int
    gain_over_active: float
    gain_on_new_concepts: float
    concepts: list[Concept]
    phrases: int
    distrusted: list[str]
    #: How far the model counts, from 0 to 1. It grows with the evidence.
    strength: float = 1.0
    #: How many queries taught it by their clicks. They count among neither `searches` nor `marks`.
    queries: int = 0

    @property
    def adopted(self) -> bool:
        return self.outcome == "adopted"

    def __str__(self) -> str:
        lines = self._outcome(), self._learned(), self._test(), self._distrust(), self._advice()
        return "\n".join(filter(None, lines))

    def _outcome(self) -> str:
        log = f"{counted(self.marks, 'mark')} in {counted(self.searches, 'search')}"
        if self.queries:
            clicks = f"the clicks for {self.queries:,} quer{'y' if self.queries == 1 else 'ies'}"
            log = f"{log} and {clicks}" if self.searches else clicks
        kept = f"Model {self.model} stays active." if self.model else "No model is active."
        strength = f", at {self.strength:.0%} strength" * (self.strength < 1)
        return {
            "adopted": f"Learned model {self.model} from {log}, and made it active{strength}.",
            "too small": f"The log is too small to learn from yet: {log}. {kept}",
            "no gain": f"So far, {log} teach nothing that carries over to other searches. {kept}",
            "harmful": f"What {log} taught would harm searches for other things. {kept}",
            "no better": f"Nothing learned from {log} beats the active model. {kept}",
            "withdrawn": f"The log ({log}) no longer bears out the active model. {kept}",
        }[self.outcome]

    def _learned(self) -> str:
        names = ", ".join([repr(c.name) for c in self.concepts if c.name][:3])
        kinds = f"It recognises {counted(len(self.concepts), 'concept')} in new searches"
        said = [kinds + (f", such as {names}." if names else ".")] * bool(self.concepts)
        remembered = (
            f"The marks for {counted(self.phrases, 'phrase')} count with or without a model."
        )
        return " ".join(said + [remembered] * bool(self.phrases))

    def _test(self) -> str:
        if not self.adopted:
            return ""
        if self.held_out < 2:
            return "The log is too small to test it. `likewise model use none` undoes this."
        unseen = f"On {counted(self.held_out, 'search')} that it had not seen"
        if abs(self.gain) <= self.margin:
            return (
                f"{unseen}, it made no clear difference yet ({self.gain:+.1f} ± {self.margin:.1f})."
            )
        way = "better" if self.gain > 0 else "worse"
        points = f"{abs(self.gain):.1f} ± {self.margin:.1f} points"
        return f"{unseen}, it ranked {points} {way} than no model."

    def _distrust(self) -> str:
        users = ", ".join(map(repr, self.distrusted))
        return users and f"Marks that look random were weighed down: those of {users}."

    def _advice(self) -> str:
        if self.outcome == "no better" or (self.adopted and self.strength == 1):
            return ""
        if self.outcome == "harmful":
            return "Next: mark searches for a wider range of subjects."
        if self.marks < ENOUGH_MARKS * self.searches or self.outcome == "too small":
            return f"Next: give each search about {ENOUGH_MARKS} marks, both yes and no."
        return "Next: search for the same subjects in other ways, and mark the near misses no."
