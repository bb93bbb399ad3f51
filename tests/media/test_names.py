from datetime import UTC, datetime

import pytest

from likewise.media import names


@pytest.mark.parametrize(
    ("name", "when"),
    [
        ("IMG-20190704-WA0003.jpg", "2019-07-04"),
        ("WhatsApp Image 2019-07-04 at 22.15.03 (1).jpeg", "2019-07-04 22:15:03"),
        ("Screenshot_20190704-221503_Chrome.png", "2019-07-04 22:15:03"),
        ("Screenshot 2019-07-04 at 9.15.03\u202fPM.png", "2019-07-04 21:15:03"),
        ("Bildschirmfoto 2019-07-04 um 22.15.03.png", "2019-07-04 22:15:03"),
        ("Screenshot from 2019-07-04 22-15-03.png", "2019-07-04 22:15:03"),
        ("signal-2019-07-04-221503_002.jpg", "2019-07-04 22:15:03"),
        ("photo_12@04-07-2019_22-15-03.jpg", "2019-07-04 22:15:03"),
        ("PXL_20190704_221503123.MP.jpg", "2019-07-04 22:15:03"),
        ("IMG20190704221503.jpg", "2019-07-04 22:15:03"),
        ("20190704221503123.jpg", "2019-07-04 22:15:03"),
        ("FB_IMG_1562278503000.jpg", "2019-07-04 22:15:03"),
        ("Omas Geburtstag 04.07.1969.tif", "1969-07-04"),
        ("2019-07-04_987654.jpg", "2019-07-04"),
        *((name, None) for name in ("IMG_2019.jpg", "000020190704.jpg", "20191304.jpg")),
        *((name, None) for name in ("20990704.jpg", "04-07-2019.jpg", "2019070412.jpg")),
        ("ab20190704cdef0123456789abcdef01.jpg", None),
        ("20190704-77aa-4b1c-9d3e-0c1f2e3d4b5a.jpg", None),
    ],
)
def test_the_date_in_a_name(name, when):
    assert names.date(name) == (
        when and datetime.fromisoformat(when).replace(tzinfo=UTC).timestamp()
    )


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("PXL_1.RAW-01.MP.COVER.jpg", "PXL_1.RAW-02.ORIGINAL.dng"),
        ("IMG_E0001.HEIC", "img_0001_HEVC.MOV"),
        ("3F2A9C1E-77AA-4B1C-9D3E-0C1F2E3D4B5A.heic", "3F2A9C1E-77AA-4B1C-9D3E-0C1F2E3D4B5A_3.mov"),
        ("DSC_1-Enhanced-NR-Edit.jpg", "DSC_1.NEF"),
    ],
)
def test_versions_of_one_shot(first, second):
    assert names.shot(first) == names.shot(second) != names.shot(second.replace("1", "2"))
