"""eval: the papers' protocols, a simulated team, and a replay of the log."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from likewise.cli import terminal
from likewise.cli.options import CollectionPlace, opened
from likewise.progress import Progress

if TYPE_CHECKING:
    from likewise.evaluation.gallery import Gallery
    from likewise.evaluation.results import Study

protocols = typer.Typer(help="Measure ranking quality, and write a report.", no_args_is_help=True)
app = typer.Typer()
app.add_typer(protocols, name="eval")

Data = Annotated[
    Path, Argument(help="A folder with a subfolder per topic, or an .npz with ids 'topic/name'.")
]
Out = Annotated[Path, Option(metavar="FOLDER", help="Where the report and TREC files go.")]
Seed = Annotated[int, Option(min=0, metavar="N", help="Decides every random draw.")]
Draws = Annotated[int, Option(min=1, metavar="N", help="How many draws of topics.")]
Queries = Annotated[int, Option(min=2, metavar="N", help="How many test queries.")]
Encoder = Annotated[
    str,
    Option(metavar="NAME", help="The default's encoder, or an .npz of the folder's own vectors."),
]
OUT, ENCODER = Path("likewise-eval"), "siglip2"


def _run(
    out: Path, data: Path | None, encoder: str, protocol: Callable[["Gallery", Progress], "Study"]
) -> None:
    from likewise.evaluation.gallery import Gallery
    from likewise.evaluation.output import write

    with terminal.progress() as progress:
        gallery = Gallery.empty() if data is None else Gallery.load(data, encoder, progress)
        out.mkdir(parents=True, exist_ok=True)
        study = protocol(gallery, progress)
    for table in study.tables:
        terminal.say(table.title)
        terminal.print_table(("", *table.measures), table.plain_rows())
        terminal.say("")
    terminal.say(study.finding)
    terminal.notice(f"The report is {write(study, out)}")


@protocols.command()
def everyday(
    data: Data, draws: Draws = 3, encoder: Encoder = ENCODER, seed: Seed = 0, out: Out = OUT
) -> None:
    """One person and no log, in a library whose subjects are mostly rare or absent."""
    from likewise.evaluation.everyday import everyday_study

    _run(out, data, encoder, lambda g, p: everyday_study(g, draws, seed, p))


@protocols.command()
def relevance(
    sources: Annotated[
        list[Path],
        Argument(
            help="Each is a folder with a subfolder per topic, an .npz with ids 'topic/name', a "
            ".json file of requests, or a folder with images/ and either boxes.json or "
            "sentences.json."
        ),
    ],
    libraries: Annotated[int, Option(min=1, metavar="N", help="How many of each source.")] = 8,
    ablations: Annotated[bool, Option("--ablations", help="Take each cue out in turn.")] = False,
    encoder: Annotated[str, Option(metavar="NAME", help="The encoder for folders.")] = ENCODER,
    seed: Seed = 0,
    out: Out = OUT,
) -> None:
    """Is relevance true? Many kinds of request are judged, in libraries of several shapes."""
    from likewise.evaluation.relevance.sources import Source
    from likewise.evaluation.relevance.study import relevance_study

    def study(_: "Gallery", progress: Progress) -> "Study":
        photos = [Source.load(source, encoder, progress) for source in sources]
        return relevance_study(photos, libraries, seed, progress, ablations=ablations)

    _run(out, None, "", study)


@protocols.command()
def team(
    data: Data,
    searches: Annotated[int, Option(min=1, metavar="N", help="How many the team makes.")] = 400,
    method: Annotated[
        list[str] | None, Option(metavar="NAME", help="A method of `learn` to compare as well.")
    ] = None,
    encoder: Encoder = ENCODER,
    seed: Seed = 0,
    out: Out = OUT,
) -> None:
    """A simulated team searches for half the topics. Is the next first page better?"""
    from likewise.evaluation.team import Habits, team_study

    habits = Habits(searches=searches)
    _run(out, data, encoder, lambda g, p: team_study(g, habits, method or [], seed, p))


@protocols.command()
def replay(out: Out = OUT, collection: CollectionPlace = None) -> None:
    """Replay the collection's own log in time order. Has learning helped us?"""
    from likewise.evaluation.replay import replay_study

    with opened(collection) as c:
        _run(out, None, "", lambda _, p: replay_study(c, p))


@protocols.command()
def clicks(
    visits: Annotated[
        int, Option(min=20, metavar="N", help="How many later ones to rerank.")
    ] = 2000,
    bias: Annotated[
        float | None,
        Option(
            min=0,
            max=3,
            metavar="POWER",
            help="Attention falls with the place to this power. Default: as the log tells.",
        ),
    ] = None,
    seed: Seed = 0,
    out: Out = OUT,
    collection: CollectionPlace = None,
) -> None:
    """Replay the collection's own visits, with propensity weights. Would reranking help us?"""
    from likewise.evaluation.clicks import clicks_study

    with opened(collection) as c:
        _run(out, None, "", lambda _, p: clicks_study(c, visits, bias, seed, p))


@protocols.command()
def cpsl(
    data: Data,
    draws: Draws = 5,
    queries: Queries = 500,
    encoder: Encoder = ENCODER,
    seed: Seed = 0,
    out: Out = OUT,
) -> None:
    """The CPSL paper's Tables I to IV: every learner, on logs of 200 and 600 images."""
    from likewise.evaluation.tables import tables_study

    _run(out, data, encoder, lambda g, p: tables_study(g, draws, queries, seed, p))


@protocols.command()
def parameters(
    data: Data, draws: Draws = 5, encoder: Encoder = ENCODER, seed: Seed = 0, out: Out = OUT
) -> None:
    """The CPSL paper's Figs. 11 to 13: its neighbourhoods, weight and dimension."""
    from likewise.evaluation.parameters import parameters_study

    _run(out, data, encoder, lambda g, p: parameters_study(g, draws, seed, p))


@protocols.command()
def feedback(
    data: Data,
    queries: Queries = 200,
    rounds: Annotated[int, Option(min=1, max=20, metavar="N", help="Rounds of marks.")] = 6,
    encoder: Encoder = ENCODER,
    seed: Seed = 0,
    out: Out = OUT,
) -> None:
    """The CPSL paper's Fig. 10: SVM, CPSL-I and CPSL-II over rounds of simulated marks."""
    from likewise.evaluation.feedback import feedback_study

    _run(out, data, encoder, lambda g, p: feedback_study(g, queries, rounds, seed, p))


@protocols.command()
def toy(seed: Seed = 0, out: Out = OUT) -> None:
    """The CPSL paper's Fig. 7: LDA, BDA and CPSL on points in a plane."""
    from likewise.evaluation.toy import toy_study

    _run(out, None, "", lambda _, p: toy_study(seed))


@protocols.command()
def codebook(
    data: Annotated[Path, Argument(help="A folder of topics, or of the images that --run names.")],
    run: Annotated[Path | None, Option(metavar="FILE", help="A real TREC run to rerank.")] = None,
    qrels: Annotated[Path | None, Option(metavar="FILE", help="The run's judgements.")] = None,
    queries: Annotated[int, Option(min=2, metavar="N", help="How many lists to make.")] = 30,
    searched: Annotated[
        bool, Option("--searched", help="Rerank what the encoder finds for each topic's name.")
    ] = False,
    side: Annotated[
        int, Option(min=32, max=1024, metavar="PIXELS", help="The size of a described picture.")
    ] = 192,
    encoder: Encoder = ENCODER,
    seed: Seed = 0,
    out: Out = OUT,
) -> None:
    """The codebook paper's comparison and its sweep of alpha, with random and PCA controls."""
    from likewise.evaluation.listings import real_lists, searched_lists, simulated_lists
    from likewise.evaluation.reranking import codebook_study

    if (run is None) != (qrels is None) or (run and searched):
        raise typer.BadParameter("--run and --qrels go together, and not with --searched.")

    def protocol(gallery: "Gallery", progress: Progress) -> "Study":
        if run and qrels:
            kind, listings = "given", real_lists(gallery, run, qrels)
        elif searched:
            kind, listings = "searched", searched_lists(gallery, queries, seed)
        else:
            kind, listings = "simulated", simulated_lists(gallery, queries, seed)
        return codebook_study(gallery, listings, kind, side, progress)

    _run(out, data, encoder, protocol)
