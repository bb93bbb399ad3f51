"""An audit as the log holds it: what was drawn from where, and who answered what."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from likewise.logged import is_model

#: The strata of a search: its matches, the likeliest of the other images, and all the rest.
OF_SEARCH = "matches", "near", "far"
OF_LABELLING = ("labels",)
STRATA = OF_SEARCH, OF_LABELLING


class Stratum(NamedTuple):
    """Images that each had the same chance of being drawn."""

    name: str
    size: int
    #: How many more images were left out of the draw, since a person had marked them yes.
    known: int = 0


class Draw(NamedTuple):
    image: str
    stratum: str
    #: The id of the class that it had, in an audit of a labelling.
    said: str | None = None


class Answer(NamedTuple):
    #: Yes or no, or the id of a class. That of "none of these" is the labelling's own.
    value: bool | str
    user: str | None
    time: float


@dataclass
class LoggedAudit:
    id: str
    #: The id of the search, tag or labelling that it measures.
    search: str
    #: Who drew it, and when.
    user: str | None
    time: float
    strata: list[Stratum]
    #: In a random order, so that the first few are a fair sample too.
    draws: list[Draw]
    #: A search's options when the sample was drawn. They may differ from those in the log.
    options: dict[str, Any]
    #: A hash of each thing that the result rested on. If one changes, the audit is stale.
    basis: dict[str, str] = field(default_factory=dict)
    answers: dict[str, Answer] = field(default_factory=dict)

    @classmethod
    def of(cls, values: dict[str, Any]) -> Self:
        """From plain lists, as JSON has them."""
        typed: dict[str, Any] = {
            "strata": [Stratum(*one) for one in values["strata"]],
            "draws": [Draw(*one) for one in values["draws"]],
            "answers": {image: Answer(*one) for image, one in values["answers"].items()},
        }
        return cls(**values | typed)

    def add(self, answers: dict[str, Answer]) -> None:
        """A later answer takes the place of an earlier one, but no model replaces a person's."""
        for image, answer in answers.items():
            old = self.answers.get(image)
            if old is None or is_model(old.user) or not is_model(answer.user):
                self.answers[image] = answer
