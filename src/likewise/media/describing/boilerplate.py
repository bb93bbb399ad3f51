"""What cameras and programs write where a caption belongs."""

import re

_MAKER = (
    "(olympus|sanyo|sony|konica|minolta|samsung|kodak|fuji(film)?|pentax|casio|nikon|canon|ricoh"
    "|panasonic|toshiba|epson|kyocera|sharp|benq|agfa(photo)?|polaroid|vivitar|medion|rollei|hp|ge)"
)
_BOILERPLATE = re.compile(
    rf"({_MAKER} )*(digital (still )?camera|dsc)|{_MAKER} (camera )?pictures?"
    r"|<(kenox|samsung|digimax|vluu)\b.*>|dcim[\\/].*|(exif_)?jpeg(_\w+)?|default"
    r"|(file written|created|made|optimized|generated) (by|with) (adobe|(the )?gimp|ezgif).*"
    r"|cof|dav|mde|ptr|rhdr|sdr|smart|oznor\w*|screenshot|user comments?",
    re.IGNORECASE,
)
#: Phones keep their settings in the comment: "filter: 0; scene: 2", "oplus_32", JSON or a hash.
_SETTINGS = re.compile(r"[{<\[].*[}>\]]|.*\w ?[:=] ?[^;]*;.*\w ?[:=].*|\S*[\d_=]\S*", re.DOTALL)


def is_boilerplate(caption: str) -> bool:
    return bool(_BOILERPLATE.fullmatch(caption))


def is_for_people(comment: str) -> bool:
    """Whether a comment is readable text, since programs also store their settings there."""
    text = " ".join(comment.partition("\0")[0].split())[:1000]
    is_token = text.isascii() and _SETTINGS.fullmatch(text)
    return text.isprintable() and not is_token
