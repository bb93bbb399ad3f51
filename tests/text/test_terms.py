import pytest

from likewise.text.terms import of_name, terms


@pytest.mark.parametrize(
    ("name", "words"),
    [
        *(
            (name, "")
            for name in ("IMG_2041", "DSC00123-Edit", "PXL_20240107_110258123", "P1010001")
        ),
        ("3f2a9c1e-77aa-4b1c-9d3e-0c1f2e3d4b5a", ""),
        ("2019-07-04_HartwellGala_012", "2019 Hartwell Gala"),
        ("horses03", "the horses"),
    ],
)
def test_the_terms_of_a_name(name, words):
    assert of_name(name).keys() == terms(words).keys()


@pytest.mark.parametrize(
    ("asked", "text", "is_held"),
    [
        ("STRASSE", "Die Straße", True),
        ("soren", "Søren's boat", True),
        ("москва", "Москва, 1980", True),
        ("猫", "一只黑猫", True),
        ("年会", "2024公司年会合影", True),
        ("东京", "京东", False),
        ("भारत", "भारत यात्रा", True),
        ("भारत", "भूरा तोता", False),
    ],
)
def test_terms_in_many_scripts(asked, text, is_held):
    assert (terms(asked, asking=True).keys() <= terms(text).keys()) == is_held
