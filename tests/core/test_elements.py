import pytest

from cuvalence import InputError
from cuvalence.core.elements import parse_elements


@pytest.mark.parametrize(
    ("given", "others"),
    [
        ("Cu3(PO4)2", "P O"),
        ("Cu2(OH)2CO3", "O H C"),
        ("CuSO4·5H2O", "S O H"),
        ("Cu(NO3)2", "N O"),
        ("CuCo₂O₄", "Co O"),
        ("La2-xSrxCuO4", "La Sr O"),
        ("YBa2Cu3O7-δ", "Y Ba O"),
        ("Cu(II), Dy", "Dy"),
        ("cu o", "O"),
        ("CU,FE,CO", "Fe Co"),
        ("CU2O", "O"),
        ("Cu, NI", "Ni"),
        (["Cu", "O"], "O"),
    ],
)
def test_symbols_and_formulas(given, others):
    assert parse_elements(given) == {"Cu", *others.split()}


@pytest.mark.parametrize("given", ["copper", "Cu,Xx", "29", [29, 8], 29, b"Cu", [None]])
def test_what_names_no_element_is_refused(given):
    with pytest.raises(InputError, match="give symbols"):
        parse_elements(given)


@pytest.mark.parametrize("given", [None, "", []])
def test_nothing_listed(given):
    assert parse_elements(given) is None
