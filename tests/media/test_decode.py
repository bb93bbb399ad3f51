import io
import os
import signal
import struct
import subprocess
import sys
import zlib

import cv2
import imagecodecs
import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageCms

from likewise import UnreadableImageError
from likewise.indexing.walk import Listing
from likewise.media.decoder_pool import Decoder
from tests.support import difference, dng, encoded, picture

ROWS, COLUMNS = np.mgrid[:64, :96]
UPRIGHT = Image.fromarray(
    np.dstack([COLUMNS * 2.6, ROWS * 4, (ROWS + COLUMNS) * 1.6]).astype(np.uint8)
)
GREY = np.asarray(UPRIGHT.convert("L"), np.float64)
#: What a camera stores, for each value of the orientation tag.
STORED = {2: "FLIP_LEFT_RIGHT", 3: "ROTATE_180", 4: "FLIP_TOP_BOTTOM", 5: "TRANSPOSE"}
STORED |= {6: "ROTATE_90", 7: "TRANSVERSE", 8: "ROTATE_270"}


@pytest.fixture(scope="module")
def decode():
    decoder = Decoder()
    yield lambda source, side=224: decoder.decode(source, side)
    decoder.close()


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF"])
def test_every_orientation_is_applied_once(decode, format):
    for orientation in range(1, 9):
        (exif := Image.Exif())[0x0112] = orientation
        stored = (
            UPRIGHT.transpose(Image.Transpose[STORED[orientation]]) if orientation > 1 else UPRIGHT
        )
        found = decode(encoded(stored, format, exif=exif))
        assert difference(found.pixels, UPRIGHT) < 4, orientation
        assert (found.details.width, found.details.height) == (96, 64)


def deep(suffix, samples):
    return cv2.imencode(suffix, np.ascontiguousarray(samples))[1].tobytes()


BGR = np.asarray(UPRIGHT)[..., ::-1]
DEEP = np.asarray(UPRIGHT).astype(np.uint16) * 257
OTHER = Image.new("RGB", UPRIGHT.size, "red")
PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
CYCLIC_EXIF = b"Exif\0\0II*\0" + struct.pack("<IHHHIII", 8, 1, 0x8769, 4, 1, 8, 8)
WAYS = {
    "bmp": lambda: encoded(UPRIGHT, "BMP"),
    "cmyk jpeg": lambda: encoded(UPRIGHT.convert("CMYK"), "JPEG"),
    "cmyk tiff": lambda: encoded(UPRIGHT.convert("CMYK"), "TIFF"),
    "palette": lambda: encoded(UPRIGHT.quantize(256)),
    "alpha": lambda: encoded(UPRIGHT.convert("RGBA")),
    "profile": lambda: encoded(UPRIGHT, "JPEG", icc_profile=PROFILE),
    "damaged profile": lambda: encoded(UPRIGHT, "JPEG", icc_profile=PROFILE[:90]),
    "damaged exif": lambda: encoded(UPRIGHT, "JPEG", exif=b"Exif\0\0II*\0\xff\xff\xff\x7f"),
    "cyclic exif": lambda: encoded(UPRIGHT, "JPEG", exif=CYCLIC_EXIF),
    "last bytes lost": lambda: encoded(UPRIGHT, "JPEG")[:-3],
    "animated gif": lambda: encoded(UPRIGHT, "GIF", save_all=True, append_images=[OTHER]),
    "animated webp": lambda: encoded(UPRIGHT, "WEBP", save_all=True, append_images=[OTHER]),
    "pages": lambda: encoded(UPRIGHT, "TIFF", save_all=True, append_images=[OTHER]),
    "16-bit png": lambda: deep(".png", BGR.astype(np.uint16) * 257),
    "12 bits in 16, tiff": lambda: deep(".tif", BGR.astype(np.uint16) * 16),
    "planar tiff": lambda: imagecodecs.tiff_encode(
        np.moveaxis(DEEP, -1, 0).copy(), photometric="rgb", planarconfig="separate"
    ),
    "jpeg xl": lambda: imagecodecs.jpegxl_encode(np.asarray(UPRIGHT)),
    "16-bit jpeg xl in a box": lambda: imagecodecs.jpegxl_encode(DEEP, usecontainer=True),
    "jpeg 2000": lambda: encoded(UPRIGHT, "JPEG2000"),
    "psd": lambda: (
        b"8BPS"
        + struct.pack(">H6xHIIHH14x", 1, 3, 64, 96, 8, 3)
        + np.moveaxis(np.asarray(UPRIGHT), -1, 0).tobytes()
    ),
    "flawed note": lambda: (png := encoded(UPRIGHT))[:33] + b"\0\0\0\3tEXta\0b1234" + png[33:],
    "zeros after the end": lambda: encoded(UPRIGHT, "JPEG") + bytes(5000),
    "float tiff": lambda: deep(".tif", BGR.astype(np.float32) / 255),
}


@pytest.mark.parametrize("way", WAYS)
def test_one_picture_however_it_was_saved(decode, way):
    assert difference(decode(WAYS[way]()).pixels, UPRIGHT) < 4


@pytest.mark.parametrize(
    "samples",
    [
        GREY.astype(np.uint8),
        (GREY * 257).astype(np.uint16),
        (GREY * 16).astype(np.uint16),
        (GREY / 255).astype("f"),
    ],
)
def test_grey_of_any_depth(decode, samples):
    found = decode(encoded(Image.fromarray(samples), "TIFF")).pixels
    assert difference(found, UPRIGHT.convert("L").convert("RGB")) < 3


def test_floats_in_any_unit_are_stretched(decode):
    samples = (GREY * 1e-6 + 5).astype(np.float32)
    samples[0, 0] = np.nan
    found = np.asarray(decode(encoded(Image.fromarray(samples), "TIFF")).pixels)[..., 0]
    assert np.ptp(found) > 250
    assert np.corrcoef(found.ravel(), GREY.ravel())[0, 1] > 0.99


def test_what_is_transparent_is_white(decode):
    assert (
        decode(encoded(Image.new("RGBA", (9, 9), (255, 0, 0, 0)))).pixels.getpixel((4, 4))
        == (255,) * 3
    )


def test_a_white_logo_does_not_vanish(decode):
    (logo := Image.new("RGBA", (40, 40))).paste("white", (10, 10, 30, 30))
    assert np.ptp(np.asarray(decode(encoded(logo)).pixels)) > 150


def test_a_deep_photo_keeps_its_darkness_and_its_profile(decode):
    dark = decode(imagecodecs.tiff_encode(DEEP // 5, photometric="rgb")).pixels
    assert difference(dark, UPRIGHT.point(lambda value: value / 5)) < 1
    swapped = PROFILE.replace(b"rXYZ", b"____").replace(b"bXYZ", b"rXYZ").replace(b"____", b"bXYZ")
    data = imagecodecs.tiff_encode(DEEP[..., ::-1].copy(), photometric="rgb", iccprofile=swapped)
    assert difference(decode(data).pixels, UPRIGHT) < 3


@pytest.mark.parametrize(("transfer", "mid_grey", "white"), [(16, 0.38, 0.58), (18, 0.38, 0.75)])
@pytest.mark.parametrize("kind", ["AVIF", "HEIC"])
def test_high_range_has_its_grey_and_its_white(decode, kind, transfer, mid_grey, white):
    """BT.2408 gives the signal levels of a grey card and of white paper."""
    samples = np.repeat([mid_grey, white], 32 * 64 * 3).reshape(64, 64, 3)
    coded = np.rint(1023 * samples).astype(np.uint16)
    if kind == "AVIF":
        data = imagecodecs.avif_encode(
            coded, bitspersample=10, primaries=9, transfer=transfer, level=95
        )
    else:
        colours = {"color_primaries": 9, "transfer_characteristics": transfer}
        pillow_heif.encode("RGB;16", (64, 64), (coded << 6).tobytes(), f := io.BytesIO(), **colours)
        data = f.getvalue()
    pixels = decode(data).pixels
    assert (90 < pixels.getpixel((9, 9))[0] < 125, pixels.getpixel((9, 55))[0] > 240) == (
        True,
        True,
    )


def test_an_embedded_profile_is_applied(decode):
    swapped = PROFILE.replace(b"rXYZ", b"____").replace(b"bXYZ", b"rXYZ").replace(b"____", b"bXYZ")
    assert (
        difference(decode(encoded(Image.fromarray(BGR), icc_profile=swapped)).pixels, UPRIGHT) < 3
    )


def test_camera_raw_is_developed(decode, tmp_path):
    mosaic = np.zeros((64, 96), np.uint16)
    mosaic[::2, :48:2] = mosaic[1::2, 49::2] = 40_000  # red on the left, and blue on the right
    tags = {262: 32803, 33421: (2, 2), 33422: bytes([0, 1, 1, 2]), 50706: bytes([1, 4, 0, 0])}
    data = encoded(Image.fromarray(mosaic), "TIFF", tiffinfo=tags | {271: "Test", 272: "Test"})
    grey, colour_filter = (struct.pack("<HHIH", 262, 3, 1, value) for value in (1, 32803))
    (tmp_path / "a.DNG").write_bytes(data.replace(grey, colour_filter))
    pixels = np.asarray(decode(tmp_path / "a.DNG").pixels)
    assert (pixels[16, 8].argmax(), pixels[16, -8].argmax()) == (0, 2)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "empty"),
        (b"<html>", "not a kind"),
        (encoded(UPRIGHT, "JPEG", quality=99)[:900], "cut short"),
        (encoded(UPRIGHT, "JPEG", quality=99)[:900] + bytes(9000), "cut short"),
        (b"\xff\x0a\xfe" + b"\xff" * 20, "limit"),
    ],
)
def test_a_bad_file_has_a_reason(decode, content, reason):
    with pytest.raises(UnreadableImageError, match=reason):
        decode(content)


def test_too_many_pixels_are_refused_from_the_header(decode):
    png = encoded(UPRIGHT)
    header = b"IHDR" + struct.pack(">II", 90_000, 90_000) + png[24:29]
    with pytest.raises(UnreadableImageError, match="limit"):
        decode(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize(("size", "name"), [((16_320, 12_240), "a.jpg"), ((800, 37_000), "a.png")])
def test_huge_pictures_take_bounded_memory(tmp_path, size, name):
    Image.new("L", size, 90).save(tmp_path / name)
    script = (
        "import sys, pathlib, PIL.Image; from likewise.media.decode import decode;"
        "PIL.Image.MAX_IMAGE_PIXELS = None; print(decode(pathlib.Path(sys.argv[1]), 336).details);"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    details, kilobytes = subprocess.check_output(
        [sys.executable, "-c", script, tmp_path / name]
    ).splitlines()
    assert b"width=%d, height=%d" % size in details
    assert int(kilobytes) < 200_000


@pytest.mark.skipif(os.name != "posix", reason="uses signals")
@pytest.mark.parametrize("crashes", [True, False])
def test_a_crash_or_a_hang_costs_one_file(crashes):
    decoder = Decoder(seconds=30)
    decoder.decode(encoded(UPRIGHT), 32)
    process = decoder._idle[0].process
    process.send_signal(signal.SIGSTOP)
    if crashes:
        killer = subprocess.Popen(["sh", "-c", f"sleep 0.3; kill -KILL {process.pid}"])
    else:
        decoder._seconds = 0.3
    with pytest.raises(UnreadableImageError, match="crashed" if crashes else "was stopped"):
        decoder.decode(encoded(UPRIGHT), 32)
    decoder._seconds = 30
    assert decoder.decode(encoded(UPRIGHT), 32).details.width == 96
    decoder.close()
    if crashes:
        killer.wait()


def test_files_of_real_cameras_and_editors(decode, shared):
    (listing := Listing()).walk(str(shared / "formats"))
    found = {os.path.split(path)[1]: decode(shared / path).pixels for path in listing.files}
    assert len(found) > 200
    for orientation in range(2, 9):
        assert difference(found[f"Landscape_{orientation}.jpg"], found["Landscape_1.jpg"]) < 5
    for name in ("rotate90", "rotate270", "mirror-horizontal", "mirror-vertical.rotate270"):
        assert difference(found[f"kimono.{name}.avif"], found["kimono.jpg"]) < 8
    crops = found["kimono.crop.avif"], found["kimono.mirror-vertical.rotate270.crop.avif"]
    assert (crops[0].size, difference(*crops) < 8) == ((385, 330), True)


def test_a_pil_image_is_treated_as_its_file_is(decode):
    (exif := Image.Exif())[0x0112] = 6
    data = encoded(UPRIGHT.transpose(Image.Transpose.ROTATE_90), exif=exif)
    assert difference(decode(Image.open(io.BytesIO(data))).pixels, decode(data).pixels) == 0


@pytest.mark.parametrize("ending", ["pbm", "pgm", "ppm", "pnm", "tga", "pcx", "qoi", "sgi", "dds"])
def test_plain_formats_are_read(decode, album, photos, ending):
    image = picture(30).convert({"pbm": "1", "pgm": "L"}.get(ending, "RGB"))
    image.save(path := photos / f"a.{ending}")
    assert album.index().added == 1
    assert difference(decode(path).pixels, image.convert("RGB")) < 1


@pytest.mark.parametrize("linear", [False, True])
def test_a_dng_that_is_compressed_with_jpeg_xl_is_read(decode, tmp_path, linear):
    def developed(**options):
        path = dng(tmp_path / "a.dng", picture(), "2024:05:06 10:00:00", linear=linear, **options)
        return decode(path).pixels

    assert difference(developed(compression=52546, tile=(128, 128)), developed()) < 2
