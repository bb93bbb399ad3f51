"""Give each video its moments. Till then, it is found by its poster alone."""

from collections.abc import Sequence

from likewise.encoders import Encoder
from likewise.errors import UnreadableImageError
from likewise.indexing.encoding import encode_locally
from likewise.indexing.run import IndexReport
from likewise.media.decoder import Decoder
from likewise.media.picture import Moment
from likewise.progress import Progress, tracked
from likewise.store import Store
from likewise.store.moments import EncodedMoment


def add_moments(
    store: Store,
    encoder: Encoder,
    decoder: Decoder,
    progress: Progress,
    folders: Sequence[str],
    report: IndexReport,
) -> None:
    for lead, path in tracked(list(store.moments.lacking(folders).items()), "Videos", progress):
        moments: list[Moment] = []
        try:
            moments = decoder.moments(path, encoder.side)
        except UnreadableImageError as error:
            report.skipped.append((path, f"all but one frame: {error}"))
            if not path.exists():  # its disk may be back next time. Any other fault would recur
                continue
        outcomes = encode_locally(encoder, decoder, [pixels for _, pixels in moments[1:]])
        encoded = [
            EncodedMoment(moments[1 + position].time, one.vector, one.records)
            for position, one in outcomes
            if not isinstance(one, str)
        ]
        store.moments.add(lead, moments[0].time if moments else 0, encoded)
