"""Which files are taken for pictures. Their content, not their suffix, picks the decoder."""

#: Pillow's readers, with their suffixes. TGA has no signature, so it is tried last.
_PILLOW = {
    "JPEG": "jpg jpeg jpe jfif jfi mpo",
    "PNG": "png apng",
    "WEBP": "webp",
    "AVIF": "avif",
    "HEIF": "heic heif hif",
    "TIFF": "tif tiff",
    "GIF": "gif",
    "BMP": "bmp",
    "JPEG2000": "jp2 j2k j2c jpc jpf jpx",
    "PSD": "psd",
    "PPM": "pbm pgm ppm pnm pfm",
    "QOI": "qoi",
    "DDS": "dds",
    "SGI": "sgi",
    "SUN": "ras",
    "FITS": "fits",
    "ICO": "ico",
    "PCX": "pcx",
    "DIB": "dib",
    "TGA": "tga",
}
#: FFmpeg's readers. A playlist's is not among them: it would open other files and addresses.
_FFMPEG = {
    "mov": "mp4 m4v mov qt 3gp 3g2 f4v",
    "matroska": "mkv webm",
    "avi": "avi divx",
    "mpegts": "mts m2ts m2t ts tod",
    "mpeg": "mpg mpeg mpe vob mod",
    "mpegvideo": "m2v",
    "asf": "wmv asf",
    "dv": "dv",
    "flv": "flv",
    "mxf": "mxf",
    "ogg": "ogv",
}
DECODERS, CONTAINERS = tuple(_PILLOW), tuple(_FFMPEG)
RAW_SUFFIXES = frozenset(
    {"3fr", "arw", "cr2", "cr3", "crw", "dcr", "dng", "erf", "fff", "iiq", "k25", "kdc", "mef"}
    | {"mos", "mrw", "nef", "nrw", "orf", "ori", "pef", "raf", "rw2", "rwl", "sr2", "srf", "srw"}
)
STILL_SUFFIXES = RAW_SUFFIXES | {"jxl", *" ".join(_PILLOW.values()).split()}
VIDEO_SUFFIXES = frozenset(" ".join(_FFMPEG.values()).split())
SUFFIXES = STILL_SUFFIXES | VIDEO_SUFFIXES
#: Source code has these too.
AMBIGUOUS_SUFFIXES = frozenset({"ts", "mts", "mod"})


def suffix(name: str) -> str:
    _, dot, ending = name.rpartition(".")
    return ending.lower() if dot else ""


def is_raw(name: str) -> bool:
    return suffix(name) in RAW_SUFFIXES


def is_video(name: str) -> bool:
    return suffix(name) in VIDEO_SUFFIXES
