"""An audit as the log holds it: what was drawn from where, and who answered what."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from likewise.records.log import is_model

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
    image: str
    #: Yes or no, or the id of a class. That of "none of these" is the labelling's own.
    #: None takes the user's last answer back.
    value: bool | str | None
    user: str | None
    time: float
    #: Whether the image is wanted, or its label was right. None if the answer cannot tell.
    is_yes: bool | None = None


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
    #: How many of the draws are to be judged. The rest are the reserve from which it is extended.
    size: int
    #: A search's options when the sample was drawn. They may differ from those in the log.
    options: dict[str, Any] = field(default_factory=dict)
    #: What is asked of each image, and the ids of some images that show what is meant.
    question: str = ""
    examples: list[str] = field(default_factory=list)
    #: The name that each class of a labelling had, by its id.
    classes: dict[str, str] = field(default_factory=dict)
    #: A hash of each thing that the result rested on. If one changes, the audit is stale.
    basis: dict[str, str] = field(default_factory=dict)
    #: How far the answers had got each time that someone stopped or extended it.
    looks: list[int] = field(default_factory=list)
    #: All that anyone has answered, oldest first.
    answers: list[Answer] = field(default_factory=list)

    @classmethod
    def of(cls, values: dict[str, Any]) -> Self:
        """From plain lists, as JSON has them."""
        kinds = {"strata": Stratum, "draws": Draw, "answers": Answer}
        typed: dict[str, Any] = {n: [kinds[n](*one) for one in values[n]] for n in kinds}
        return cls(**values | typed)

    @property
    def sample(self) -> list[Draw]:
        return self.draws[: self.size]

    @property
    def standing(self) -> list[Answer]:
        """Each user's last answer for each image, oldest first."""
        said = defaultdict[tuple[str, str | None], list[Answer]](list)
        for answer in self.answers:
            own = said[answer.image, answer.user]
            own[:] = own[:-1] if answer.value is None else [*own, answer]
        return sorted((own[-1] for own in said.values() if own), key=_time)

    @property
    def counting(self) -> dict[str, Answer]:
        """The answer that counts for each image: the latest that stands, and a person's if any."""
        in_turn = sorted(self.standing, key=lambda answer: not is_model(answer.user))
        return {answer.image: answer for answer in in_turn}

    @property
    def reached(self) -> int:
        """The place in the sample of the last image that has an answer."""
        answered = self.counting
        return max(
            (n for n, draw in enumerate(self.sample, 1) if draw.image in answered), default=0
        )

    def add(self, answers: list[Answer]) -> None:
        """An answer that it has already is not added again."""
        has = {answer[:4] for answer in self.answers}
        self.answers = sorted(self.answers + [a for a in answers if a[:4] not in has], key=_time)

    def note_look(self) -> None:
        self.looks = sorted({*self.looks, self.reached} - {0})


def _time(answer: Answer) -> float:
    return answer.time
