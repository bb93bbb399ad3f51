"""The reader of writing, on drawn pages."""

from pathlib import Path

import matplotlib
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from likewise.encoders.reader import Reader

#: It has Cyrillic, Greek and Arabic letters, which Pillow's own font lacks.
FONT = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")


@pytest.fixture(scope="module")
def reader():
    return Reader()


def page(*lines):
    picture = Image.new("RGB", (400, 30 + 48 * len(lines)), "white")
    for n, line in enumerate(lines):
        ImageDraw.Draw(picture).text((20, 20 + 48 * n), line, "black", ImageFont.truetype(FONT, 26))
    return picture


def texts(reader, picture):
    return [line.text for line in reader.read(picture)]


@pytest.mark.parametrize("angle", [0, 90, 180, 270])
def test_a_turned_page_is_read_in_its_order(reader, angle):
    lines = ["Marlowe Plumbing", "1986", "69"]
    turned = page(*lines).rotate(angle, expand=True)
    read = reader.read(turned)
    assert [line.text for line in read] == lines
    ink = Image.eval(page(lines[0], "", "").rotate(angle, expand=True), lambda tone: 255 - tone)
    assert read[0].box == pytest.approx(np.divide(ink.getbbox(), turned.size * 2), abs=0.06)


def test_one_line_may_stand_on_its_head(reader):
    picture = page("Marlowe Plumbing", "Open on Sundays", "")
    picture.paste(page("This side up").rotate(180), (0, 105))
    assert texts(reader, picture) == ["Marlowe Plumbing", "Open on Sundays", "This side up"]


def test_a_sign_seen_from_the_side_keeps_its_letters(reader):
    narrow = page("ROBINSONS DINING").resize((1200, 234)).resize((330, 234), Image.LANCZOS)
    assert texts(reader, narrow) == ["ROBINSONS DINING"]


@pytest.mark.parametrize(
    ("lines", "kept"),
    [
        (["Добро пожаловать", "РЕСТОРАН", "АПТЕКА"], []),
        (["ΔΗΜΟΚΡΑΤΙΑ", "Καλώς ήρθατε", "ΤΑΒΕΡΝΑ"], []),
        (["مرحبا بكم في المدينة", "مطعم"], []),
        (["Выход в город", "Way out"], ["Way out"]),
        (["Resistor 10 kΩ", "EXIT", "Żółć größer"], ["Resistor 10 kΩ", "EXIT", "Żółć größer"]),
    ],
)
def test_other_alphabets_leave_no_nonsense(reader, lines, kept):
    assert texts(reader, page(*lines)) == kept


def test_a_page_is_read_past_its_200th_line(reader):
    picture, numbers = Image.new("RGB", (640, 440), "white"), [str(n) for n in range(700, 910)]
    for n, number in enumerate(numbers):
        at = 10 + 63 * (n % 10), 10 + 20 * (n // 10)
        ImageDraw.Draw(picture).text(at, number, "black", ImageFont.truetype(FONT, 12))
    assert texts(reader, picture) == numbers
