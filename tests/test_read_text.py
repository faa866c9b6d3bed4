import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from simulated import edge, mixture, save_csv

from cuvalence import InputError, read, readers
from cuvalence.readers.columns import ColumnChoice

ENERGY = np.arange(915, 975, 0.25)
COUNTS = np.round(700 * mixture([0.3, 0.3, 0.4], ENERGY) + 600)
I0 = 2 + np.sin(ENERGY / 9) / 4
DIPPED = 2 - edge("CuO", ENERGY) / 100


def lines(template, **columns):
    columns |= {"e": ENERGY, "y": COUNTS, "n": range(len(ENERGY)), "i0": I0, "raw": COUNTS * I0}
    rows = zip(*columns.values(), strict=True)
    return "".join(template.format(**dict(zip(columns, row, strict=True))) + "\n" for row in rows)


def continental(text):
    return text.translate(str.maketrans(".,", ",."))


FORMS = {
    "no header": lines("{e},{y}"),
    "tabs and units row": "Sample 7\n\nEnergy\tCounts\neV\ta.u.\n" + lines("{e}\t{y}"),
    "spaces and comments": "# run 12 at 300 K\n% Energy (eV)  Intensity\n" + lines("  {e}   {y}"),
    "semicolons": "Energie;Intensität\n" + continental(lines("{e};{y}")),
    "spaces with decimal commas": continental(lines("{e} {y}")),
    "quoted decimal commas": continental(lines('"{e}"."{y}"')),
    "grouped thousands": "energy\tcounts\n" + lines("{e}\t{y:,.0f}"),
    "continental thousands": continental(lines("{e};{y:,.0f}")),
    "BOM and CRLF": "\ufeffenergy,intensity\r\n" + lines("{e},{y}\r"),
    "keV": "E (keV),y\n" + lines("{k:.6f},{y}", k=ENERGY / 1000),
    "Fortran exponents": lines("{e:.6E} {y:.6E}").replace("E", "D"),
    "index first": ",energy,intensity\n" + lines("{n},{e},{y}"),
    "numbered columns": "0,1\n" + lines("{e},{y}"),
    "swapped": "counts,energy\n" + lines("{y},{e}"),
    "stray columns": "energy,intensity,,note\n" + lines("{e},{y},,").replace(",,\n", ",,12\n", 2),
    "footer": "energy,intensity\n" + lines("{e},{y}") + "\nTotal,1234\nEnd of scan\n",
    "errors and time": "time,energy,counts,error\n" + lines("{t},{e},{y},{i0}", t=ENERGY * 3),
    "damaged first row": "energy,i0,tey\n#DIV/0!,2,3\nabout 914,2,3\n" + lines("{e},{i0},{raw}"),
    "units that are words": "Energy,I0,TEY\neV,photons/s,electrons\n" + lines("{e},{i0},{raw}"),
    "undulator": "EPU Energy,AuMesh,Mono Energy,TEY\n" + lines("{s},{i0},{e},{raw}", s=ENERGY + 2),
    "negative current": "energy,drain\n" + lines("{e},-{y}"),
    "I0": "Mono Energy,I0,TEY\n" + lines("{e},{i0},{raw}"),
    "mirror current": "Energy,Mirror current,TEY\n" + lines("{e},{i0},{raw}"),
    "I0 and a mesh": "Energy,I0,Mesh,TEY\n" + lines("{e},{i0},{n},{raw}"),
    "ion chamber": "Energy,IC1,TFY\n" + lines("{e},{i0},{raw}"),
    "mesh first": "Energy,Mirror current,IC0,Mesh,TEY\n" + lines("{e},{e},{e},{i0},{raw}"),
    "Cu on the optics": "Energy,Mesh,TEY\n" + lines("{e},{m},{s}", m=DIPPED, s=COUNTS * DIPPED),
    "dead chamber": "Energy,IC1,TFY\n" + lines("{e},{d},{y}", d=np.sin(7 * ENERGY**2)),
    "chamber behind": "Energy,IC1,TFY\n" + lines("{e},{t},{y}", t=np.exp(-COUNTS / 1000)),
    "two chambers": "Energy,IC0,IC1\n" + lines("{e},{i0},{t}", t=I0 * np.exp(-COUNTS / 1000)),
    "ratio given": "energy,I0,TEY,TEY/I0\n" + lines("{e},{i0},{raw},{y}"),
    "set point and read-back": "energy set,energy readback,tey\n"
    + lines("{s},{e},{y}", s=ENERGY + 1),
    "XDI": "# XDI/1.0\n# Column.1: energy eV\n# Column.2: i0\n# Column.3: itrans\n#----\n# e a b\n"
    + lines("{e} {i0} {t}", t=I0 * np.exp(-COUNTS / 1000)),
    "SPEC": "#F x\n#S 1 ascan th\n#L th  Det\n1 5\n2 6\n\n"
    "#S 2 escan\n#N 4\n#L Energy  Epoch  Monitor  Sample current\n" + lines("{e} {n} {i0} {raw}"),
    "Athena": "# Athena data file\n#------\n#  e  xmu  bkg  pre_edge  der  i0\n"
    + lines(" {e} {y} {raw} {n} {raw} {i0}"),
    "in rows": "energy," + ",".join(map(str, ENERGY)) + "\ncounts," + ",".join(map(str, COUNTS)),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_spectrum(form, tmp_path):
    path = tmp_path / "spectrum.txt"
    path.write_text(FORMS[form], encoding="utf-8", newline="")
    energy, intensity = read(path)
    assert energy == pytest.approx(ENERGY)
    assert intensity * (1000 if form in ("XDI", "two chambers") else 1) == pytest.approx(COUNTS)


@given(
    st.sampled_from([",", ";", "\t", " ", ", ", "|"]),
    st.sampled_from(["", "Title\n", "# a, b; c\n\n", "T = 300\n"]),
    st.sampled_from(["{:g}", "{:.3f}", "{:.6e}"]),
    st.booleans(),
)
def test_any_delimiter_title_and_number_format(tmp_path_factory, delimiter, title, number, comma):
    cells = [[number.format(v) for v in row] for row in zip(ENERGY, COUNTS, strict=True)]
    if comma and "," not in delimiter:
        cells = [list(map(continental, row)) for row in cells]
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text(title + "\n".join(map(delimiter.join, cells)))
    assert np.array(list(read(path))) == pytest.approx(np.array([ENERGY, COUNTS]))


def test_side_by_side_spectra_keep_their_labels_and_series_axis(tmp_path):
    path = save_csv(
        tmp_path / "a.csv", ENERGY, *mixture(np.eye(3), ENERGY), header="E,-0.2 V,0.1 V,0.4 V"
    )
    spectrum = read(path)
    assert spectrum.labels == ("-0.2 V", "0.1 V", "0.4 V")
    assert (spectrum.axes[0].values.tolist(), spectrum.axes[0].units) == ([-0.2, 0.1, 0.4], "V")


def test_pairs_of_columns_have_their_own_axes(tmp_path):
    path = save_csv(
        tmp_path / "a.csv", ENERGY, COUNTS, ENERGY + 1, 2 * COUNTS, header="eV,first,eV,second"
    )
    first, second = readers.read_all(path, ColumnChoice())
    assert (second.energy[0] - first.energy[0], second.name) == (1, "second")
    with pytest.raises(InputError, match=r"--dataset from: 'first'.*'second'"):
        read(path)
    assert read(path, dataset="second").intensity == pytest.approx(2 * COUNTS)


def test_ambiguous_columns_are_listed_and_options_settle_them(tmp_path):
    path = save_csv(tmp_path / "a.csv", ENERGY, I0, COUNTS * I0, header="energy,ch1,ch2")
    with pytest.raises(InputError, match="1 'energy', 2 'ch1', 3 'ch2'"):
        read(path)
    assert read(path, signal_column="ch2", i0_column="2").intensity == pytest.approx(COUNTS)
    with pytest.raises(InputError, match="no column 'ch9'"):
        read(path, signal_column="ch9")


@pytest.mark.parametrize(
    "header",
    [
        "Cu2O powder,Cu mesh",
        "pristine,30 sec",
        "Cu std,sample TEY",
        "TEY,mu_ref",
        "Sample,Reference TEY",
    ],
)
def test_no_sample_is_lost_to_its_name(tmp_path, header):
    spectra = mixture(np.eye(3)[1:], ENERGY)
    spectrum = read(save_csv(tmp_path / "a.csv", ENERGY, *spectra, header=f"Energy,{header}"))
    assert spectrum.labels == tuple(header.split(","))
    assert spectrum.intensity == pytest.approx(spectra)


@pytest.mark.parametrize(("second", "count"), [("Cu", 1), ("CuO", 2)])
def test_stacked_sweeps_are_averaged_only_if_they_agree(tmp_path, second, count):
    path = save_csv(
        tmp_path / "a.csv", np.tile(ENERGY, 2), [*edge("Cu", ENERGY), *edge(second, ENERGY)]
    )
    assert len(readers.read_all(path, ColumnChoice())) == count


def test_division_by_i0_can_be_refused(tmp_path):
    path = save_csv(tmp_path / "a.csv", ENERGY, I0, COUNTS, header="energy,i0,tey")
    assert read(path, i0_column="none").intensity == pytest.approx(COUNTS)


def test_workbook_with_a_notes_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Measured on Tuesday"])
    sheet = book.create_sheet("data")
    for row in [
        ["Cu sample"],
        [],
        [None, "Energy (eV)", "Counts"],
        *zip([None] * len(ENERGY), ENERGY, COUNTS, strict=True),
    ]:
        sheet.append(list(row))
    book.save(tmp_path / "a.xlsx")
    assert read(tmp_path / "a.xlsx").intensity == pytest.approx(COUNTS)


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("a.csv", b"", "holds no spectra"),
        ("a.csv", b"just\nsome words\n", "no table of numbers"),
        ("a.csv", lines("{y}").encode(), "only one column"),
        ("a.csv", lines("{n},{y}").encode(), "no column of energies"),
        ("a.csv", lines("{e},{y}").encode("utf-16"), "not UTF-8"),
        ("a.tsv", lines("{k}\t{y:,.0f}", k=range(850, 1090)).encode(), "decimal or thousands"),
        ("a.xlsx", b"not a zip", "not a readable workbook"),
        ("a.dm4", b"garbage" * 9, "not a readable .dm4"),
        ("a.hspy", b"garbage", "not a readable .hspy"),
    ],
)
def test_bad_files_are_named_with_their_problem(tmp_path, name, content, problem):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}: .*{problem}"):
        read(tmp_path / name)


def test_oversized_text_is_refused_unread(tmp_path):
    with open(tmp_path / "a.csv", "wb") as file:
        file.truncate(readers.MAX_TEXT_BYTES + 1)
    with pytest.raises(InputError, match="larger than 200 MB"):
        read(tmp_path / "a.csv")


def test_blank_cells_become_gaps(tmp_path):
    path = save_csv(tmp_path / "a.csv", ENERGY, edge("Cu", ENERGY))
    rows = path.read_text().splitlines()
    rows[10], rows[20] = "917.25,", "919.75,#N/A"
    path.write_text("\n".join(rows))
    assert np.flatnonzero(np.isnan(read(path).intensity)).tolist() == [9, 19]
