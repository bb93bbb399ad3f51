"""Which files are taken for pictures. Their content, not their suffix, picks the decoder."""

DECODERS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "GIF", "BMP", "JPEG2000", "PSD")
_DECODED_SUFFIXES = frozenset(
    {"jpg", "jpeg", "jpe", "jfif", "mpo", "png", "apng", "webp", "avif"}
    | {"heic", "heif", "hif", "tif", "tiff", "gif", "bmp", "jxl", "psd", "jp2", "j2k", "jpf", "jpx"}
)
RAW_SUFFIXES = frozenset(
    {"3fr", "arw", "cr2", "cr3", "crw", "dng", "erf", "iiq", "kdc", "mrw"}
    | {"nef", "nrw", "orf", "pef", "raf", "rw2", "rwl", "sr2", "srw"}
)
STILL_SUFFIXES = _DECODED_SUFFIXES | RAW_SUFFIXES
VIDEO_SUFFIXES = frozenset({"mp4", "m4v", "mov", "webm", "mkv", "avi"})
SUFFIXES = STILL_SUFFIXES | VIDEO_SUFFIXES


def suffix(name: str) -> str:
    _, dot, ending = name.rpartition(".")
    return ending.lower() if dot else ""
