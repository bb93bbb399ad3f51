"""What `learn` did, as figures and in plain words."""

from dataclasses import dataclass
from typing import Any

from likewise.wording import counted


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
    settings: dict[str, Any]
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

    @property
    def adopted(self) -> bool:
        return self.outcome == "adopted"

    def __str__(self) -> str:
        log = f"{counted(self.marks, 'mark')} in {counted(self.searches, 'search')}"
        kept = f"Model {self.model} stays active." if self.model else "No model is active."
        lines = [
            {
                "adopted": f"Learned model {self.model} from {log}, and made it active.",
                "too small": f"The log is too small to learn from yet: {log}. {kept}",
                "no gain": f"Nothing learned from {log} is sure to help yet. {kept}",
                "harmful": f"What {log} taught would harm searches for other things. {kept}",
                "no better": f"Nothing learned from {log} beats the active model. {kept}",
                "withdrawn": f"The log ({log}) no longer bears out the active model. {kept}",
            }[self.outcome]
        ]
        if self.held_out > 1:
            lines.append(
                f"On {counted(self.held_out, 'search')} that it had not seen, it ranked "
                f"{abs(self.gain):.1f} ± {self.margin:.1f} points "
                f"{'better' if self.gain >= 0 else 'worse'} than no model. "
                f"Confidence that it helps: {min(self.confidence, 0.99):.0%}."
            )
        elif self.adopted:
            lines.append("The log is too small to test it. `likewise model use none` undoes this.")
        if self.concepts or self.phrases:
            names = ", ".join([repr(c.name) for c in self.concepts if c.name][:3])
            lines.append(
                f"It knows {counted(len(self.concepts), 'concept')}"
                + (f", such as {names}," if names else "")
                + f" and {counted(self.phrases, 'phrase')}."
            )
        if self.distrusted:
            users = ", ".join(map(repr, self.distrusted))
            lines.append(f"Marks that look random were weighed down: those of {users}.")
        return "\n".join(lines)
