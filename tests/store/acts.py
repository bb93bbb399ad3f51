"""Seeded programs in which every act of a machine takes place, in a random order."""

import inspect
import random

EITHER = False, True


def act(times=1, needs=lambda _: True, **choices):
    """Each argument is drawn from a sequence, or by a function of the generator."""

    def mark(method):
        method.act = times, needs, choices
        return method

    return mark


def some(keys, values):
    """Draws a mapping with one to four entries."""
    return lambda rng: {key: rng.choice(values) for key in rng.sample(keys, rng.randint(1, 4))}


def play(machine, seed):
    """`machine.check` runs after each step. A failure lists the steps so far."""
    rng, steps = random.Random(seed), []
    acts = [one for _, one in inspect.getmembers(machine, inspect.ismethod) if hasattr(one, "act")]
    program = [one for one in acts for _ in range(one.act[0])]
    rng.shuffle(program)
    try:
        for method in (one for one in program if one.act[1](machine)):
            choices = method.act[2].items()
            given = {name: its(rng) if callable(its) else rng.choice(its) for name, its in choices}
            steps.append(f"{method.__name__}({given})")
            method(**given)
            machine.check()
    except BaseException as error:
        error.add_note("\n".join([f"With the seed {seed}, after:", *steps]))
        raise
