"""The names of real positions."""

import pytest

from likewise.media.gazetteer import locate


@pytest.mark.parametrize(
    ("latitude", "longitude", "town", "country"),
    [
        (41.8986, 12.4769, "Rome", "Italy"),
        (41.9031, 12.4663, "Rome", "Italy"),
        (41.9022, 12.4539, "Vatican City", "Vatican City"),
        (43.7392, 7.4277, "Monte-Carlo", "Monaco"),
        (47.5596, 7.5886, "Basel", "Switzerland"),
        (48.5735, 7.795, "Strasbourg", "France"),
        (48.573, 7.812, "Kehl", "Germany"),
        (31.7587, -106.487, "El Paso", "United States"),
        (31.745, -106.485, "Ciudad Juárez", "Mexico"),
        (42.318, -83.039, "Windsor", "Canada"),
        (42.329, -83.04, "Detroit", "United States"),
        (21.0285, 105.8542, "Hanoi", "Vietnam"),
        (42.663, 21.165, "Pristina", "Kosovo"),
        (14.59, 120.975, "Manila", "Philippines"),
        (14.651, 121.049, "Quezon City", "Philippines"),
        (35.444, 139.638, "Yokohama", "Japan"),
        (40.735, -74.172, "Newark", "United States"),
        (23.0, 10.0, "Algeria", "Algeria"),
        (30.0, -40.0, "", ""),
    ],
)
def test_the_town_and_the_country(latitude, longitude, town, country):
    names = locate(latitude, longitude).label.split(", ")
    assert (names[0], names[-1]) == (town, country)


@pytest.mark.parametrize(
    ("latitude", "longitude", "its", "others"),
    [
        (41.889, 12.47, {"Trastevere", "Rome", "Roma", "Lazio", "Italia"}, {"Vatican City"}),
        (40.81, -73.95, {"Harlem", "Manhattan", "New York City", "USA"}, {"Brooklyn"}),
        (35.6595, 139.7005, {"Shibuya", "Tokyo"}, {"Yokohama"}),
        (35.444, 139.638, {"Yokohama", "Kanagawa"}, {"Tokyo"}),
        (14.59, 120.975, {"Manila"}, {"Quezon City"}),
        (50.213, -5.48, {"St Ives", "Cornwall", "England", "UK"}, {"Devon"}),
        (48.137, 11.575, {"München", "Bavaria", "Bayern"}, {"Hessen"}),
        (43.773, 11.256, {"Firenze", "Tuscany", "Toscana"}, {"Umbria"}),
        (22.2936, 114.169, {"Tsim Sha Tsui", "Hong Kong"}, {"Shenzhen"}),
    ],
)
def test_a_place_has_all_its_names_and_none_of_its_neighbours(latitude, longitude, its, others):
    names = locate(latitude, longitude).names
    every = {one for name, spellings in names.items() for one in (name, *spellings)}
    assert (its - every, others & every) == (set(), set())
