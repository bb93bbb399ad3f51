"""The decoding process: pickled calls on standard input, answers on standard output."""

import os
import pickle
import sys
import warnings

import pillow_heif
from PIL import Image, PngImagePlugin

from likewise.errors import DECODER_FAULT, Unreadable


def serve() -> None:
    # Native decoders print warnings, which must not land among the answers.
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    warnings.simplefilter("ignore")
    pillow_heif.register_heif_opener(decode_threads=1)
    Image.MAX_IMAGE_PIXELS = None  # decode() has a limit of its own
    PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY  # editors write huge histories
    while True:
        job, *arguments = pickle.load(sys.stdin.buffer)
        try:
            pickle.dump(job(*arguments), answers)
        except (TypeError, AttributeError, ImportError) as error:
            pickle.dump(Unreadable(f"{DECODER_FAULT}: {error}"), answers)
        except Exception as error:  # whatever a decoder raises, it costs this one file
            reason = getattr(error, "strerror", None) or str(error) or repr(error)
            pickle.dump(Unreadable(reason), answers)
        answers.flush()


if __name__ == "__main__":
    serve()
