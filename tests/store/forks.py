"""Work for other processes, which start at once: each is a fork of one that has the imports."""

import multiprocessing
import os

import sqlalchemy

import likewise

_CAN_FORK = "forkserver" in multiprocessing.get_all_start_methods()
_CONTEXT = multiprocessing.get_context("forkserver" if _CAN_FORK else "spawn")
_CONTEXT.set_forkserver_preload(
    [
        *("alembic.command", "sqlalchemy.dialects.postgresql", "psycopg", "pytest"),
        *("likewise.learners", "likewise.learning.learn", "likewise.indexing.indexer"),
        *("likewise.encoders.classic", "likewise.exchange.log.importing", "tests.support"),
    ]
)


def started(function, *arguments):
    (process := _CONTEXT.Process(target=function, args=arguments, daemon=True)).start()
    return process


def exit_status(process):
    process.join()
    return process.exitcode


def open_and_die(place, words):
    """Exits with 9, just after the first statement that holds these words."""

    def die(connection, cursor, statement, *_):
        if words in statement:
            os._exit(9)

    sqlalchemy.event.listen(sqlalchemy.Engine, "after_cursor_execute", die)
    likewise.open(place)


def mark_no(place, search, images):
    resumed = likewise.open(place).resume(search)
    for image in images:
        resumed.mark(no=image)
