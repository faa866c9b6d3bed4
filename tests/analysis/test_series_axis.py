from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuvalence import InputError
from cuvalence.analysis.series_axis import SpectrumName, from_names, from_sheet

NAN = np.nan


def of_files(text):
    return [SpectrumName(Path("run 3", f"{name}.csv"), "") for name in text.split("|")]


def of_columns(text):
    return [SpectrumName(Path("film_300K.csv"), label) for label in text.split("|")]


@pytest.mark.parametrize("named", [of_files, of_columns])
@pytest.mark.parametrize(
    ("text", "name", "units", "values"),
    [
        ("0.2 V|-0.392 V|−0,6 V", "potential", "V", [0.2, -0.392, -0.6]),
        ("OCP|500 mV|-100 mV|1 V", "potential", "mV", [NAN, 500, -100, 1000]),
        ("Cu2O_m0p40V|Cu2O_0p15V|Cu2O_p0p3V", "potential", "V", [-0.4, 0.15, 0.3]),
        ("Cu-0.4V_RHE|Cu+0.2V_RHE|Cu0VvsRHE", "potential", "V", [-0.4, 0.2, 0]),
        ("scan-0.2V|scan--0.2V|scan-m0p4V", "potential", "V", [0.2, -0.2, -0.4]),
        ("film-300K|film-350K", "temperature", "K", [300, 350]),
        ("film_-20C|film_150°C|film_200degC", "temperature", "°C", [-20, 150, 200]),
        ("t=30s|t=45s|t=2min|t=1.5e+2s", "time", "s", [30, 45, 120, 150]),
        ("007_300K_5min_TEY|008_300K_15min_TEY", "time", "min", [5, 15]),
        ("film5ms|film10ms", "time", "ms", [5, 10]),
        ("Cu2O_scan_009|Cu2O_scan_010", "number", "", [9, 10]),
        ("scan-1|scan-2", "number", "", [1, 2]),
    ],
)
def test_names_give_an_axis(named, text, name, units, values):
    axis = from_names(named(text)).axis
    assert (axis.name, axis.units) == (name, units)
    assert axis.values == pytest.approx(values, nan_ok=True)


@pytest.mark.parametrize(
    "text", ["Cu|Cu2O|CuO", "Cu2S|Cu7S4", "Cu3VS4|Cu5VS4 b", "a_300K|b_300K", "1st|2nd", "5 V"]
)
def test_other_names_give_none(text):
    assert from_names(of_files(text)) is None


def test_folders_count_as_part_of_the_name():
    assert from_names(of_files("0.2V/scan|0.4V/scan")).axis.values.tolist() == [0.2, 0.4]


def test_values_give_the_order_only_if_the_names_hold_no_other():
    assert from_names(of_files("a_0.2V|a_0.15V")).rank.argsort().tolist() == [1, 0]
    assert from_names(of_files("1_0.2V|2_0.15V|3_0.18V")).rank is None
    assert from_names(of_columns("0.2 V|0.1 V|0.2 V")).rank is None


def test_the_columns_of_a_table_are_already_in_their_order():
    assert from_names(of_columns("0.2 V|0.1 V|0.15 V")).rank is None


@given(
    st.lists(st.integers(-9999, 9999), min_size=2, unique=True), st.sampled_from(["_", " ", "="])
)
def test_any_potentials_survive_being_written_in_names(millivolts, separator):
    names = of_files("|".join(f"Cu2O{separator}{value / 1000}V" for value in millivolts))
    assert 1000 * from_names(names).axis.values == pytest.approx(millivolts)


@given(
    st.lists(st.text(max_size=12) | st.from_regex(r"[-m]?\d{1,400}(e\+\d{3})?[sV]?"), min_size=1)
)
def test_any_labels_give_an_axis_of_their_length_or_none(labels):
    found = from_names([SpectrumName(Path("a.csv"), label) for label in labels])
    assert found is None or len(found.axis.values) == len(labels)


@pytest.mark.parametrize(
    "keys",
    [("s_8.csv", "s_7.csv"), ("s_8", "s_7"), ("run 3\\s_8.csv", "run 3/s_7.csv"), ("8", "7")],
)
def test_a_sheet_names_spectra_in_any_of_these_ways(keys):
    cells = [["file", "E vs RHE / V"], [keys[0], " -0,4"], [], [keys[1], "0.1", "a remark"]]
    found = from_sheet(cells, of_files("s_7|s_8|s_9"))
    assert (found.axis.name, found.axis.units) == ("E vs RHE", "V")
    assert found.axis.values == pytest.approx([0.1, -0.4, NAN], nan_ok=True)
    assert found.rank.argsort().tolist() == [1, 0, 2]


def test_a_sheet_counts_spectra_from_one():
    cells = [["1", "10"], ["2", "20"], ["3", "30"]]
    for labels in ("first|second|third", "0|1|2", "0.1 V|1 V|2 V"):
        assert from_sheet(cells, of_columns(labels)).axis.values.tolist() == [10, 20, 30]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([["a"], ["b"]], "needs two columns"),
        ([["a", "1"], ["b", "2 V"]], "put units in the heading"),
        ([["a", "1"], ["a", "2"]], "twice"),
        ([["x", "1"], ["y", "2"]], "names like 'a.csv'"),
    ],
)
def test_a_sheet_that_cannot_be_used_says_why(cells, message):
    with pytest.raises(InputError, match=message):
        from_sheet(cells, of_files("a|b"))
