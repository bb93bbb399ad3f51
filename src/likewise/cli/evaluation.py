"""The commands under `likewise eval`, one for each protocol."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

import likewise
from likewise.cli import terminal
from likewise.cli.help import add_group
from likewise.cli.options import CollectionPlace, opened

if TYPE_CHECKING:
    from likewise.evaluation.results import Result

app = typer.Typer()
protocols = add_group(app, "eval", "Measure ranking quality, and write a report.")

Data = Annotated[
    Path, Argument(help="A folder with a subfolder per topic, or an .npz with ids 'topic/name'.")
]
Out = Annotated[Path, Option(metavar="FOLDER", help="Each run gets a new folder in it.")]
Seed = Annotated[int, Option(min=0, metavar="N", help="Decides every random draw.")]
Draws = Annotated[int, Option(min=1, metavar="N", help="How many draws of topics.")]
Queries = Annotated[int, Option(min=2, metavar="N", help="How many test queries.")]
Encoder = Annotated[
    str,
    Option(metavar="NAME", help="The default's encoder, or an .npz of the folder's own vectors."),
]
OUT, ENCODER = Path("likewise-eval"), "siglip2"


def _run(protocol: str, data: object, **options: Any) -> None:
    with terminal.progress() as progress:
        result = likewise.evaluate(protocol, data, progress=progress, **options)
    _show(result)


def _show(result: "Result") -> None:
    for table in result.tables:
        terminal.say(table.title)
        rows = ([row, *map(cells.get, table.measures)] for row, cells in table.cells().items())
        terminal.print_table(("", *table.measures), rows)
        terminal.notice(table.caption())
        terminal.say("")
    terminal.say(result.finding)
    terminal.notice(f"The report is {Path(result.folder or '', 'report.html')}")


@protocols.command()
def everyday(
    data: Data, draws: Draws = 3, encoder: Encoder = ENCODER, seed: Seed = 0, out: Out = OUT
) -> None:
    """One person and no log, in a library whose subjects are mostly rare or absent."""
    _run("everyday", data, draws=draws, encoder=encoder, seed=seed, out=out)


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
    study = {"libraries": libraries, "ablations": ablations}
    _run("relevance", sources, **study, encoder=encoder, seed=seed, out=out)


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
    _run("team", data, searches=searches, method=method, encoder=encoder, seed=seed, out=out)


@protocols.command()
def replay(out: Out = OUT, collection: CollectionPlace = None) -> None:
    """Replay the collection's own log in time order. Has learning helped us?"""
    with opened(collection) as c:
        _run("replay", c, out=out)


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
    with opened(collection) as c:
        _run("clicks", c, visits=visits, bias=bias, seed=seed, out=out)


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
    _run("cpsl", data, draws=draws, queries=queries, encoder=encoder, seed=seed, out=out)


@protocols.command()
def parameters(
    data: Data, draws: Draws = 5, encoder: Encoder = ENCODER, seed: Seed = 0, out: Out = OUT
) -> None:
    """The CPSL paper's Figs. 11 to 13: its neighbourhoods, weight and dimension."""
    _run("parameters", data, draws=draws, encoder=encoder, seed=seed, out=out)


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
    _run("feedback", data, queries=queries, rounds=rounds, encoder=encoder, seed=seed, out=out)


@protocols.command()
def toy(seed: Seed = 0, out: Out = OUT) -> None:
    """The CPSL paper's Fig. 7: LDA, BDA and CPSL on points in a plane."""
    _run("toy", None, seed=seed, out=out)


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
    if (run is None) != (qrels is None) or (run and searched):
        raise typer.BadParameter("--run and --qrels go together, and not with --searched.")
    lists = {"queries": queries, "searched": searched, "run": run, "qrels": qrels}
    _run("codebook", data, **lists, side=side, encoder=encoder, seed=seed, out=out)


@protocols.command()
def rerun(
    folder: Annotated[Path, Argument(help="The folder of an earlier run.")],
    trust: Annotated[bool, Option("--trust", help="Run the pickled estimators in it.")] = False,
) -> None:
    """Run an evaluation again, and warn if any figure differs."""
    with terminal.progress() as progress:
        result = likewise.reevaluate(folder, trust=trust, progress=progress)
    _show(result)
