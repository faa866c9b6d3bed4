import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from simulated import edge, mixture, save_csv

from cuvalence import InputError, load_model, read
from cuvalence.analysis.files import read_cells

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
    "semicolon comments": "; 3 scans, 12 s\n; Energy  I0  TEY\n" + lines("{e} {i0} {raw}"),
    "Fortran comments": "C 12 3.5 4\nC energy i0 tey\n" + lines("{e} {i0} {raw}"),
    "slashes": "// sample 4\n//energy,i0,tey\n" + lines("{e},{i0},{raw}"),
    "quoted names": '"Photon energy" "I0 (nA)" "Sample current"\n' + lines("{e} {i0} {raw}"),
    "names of two words": "Photon Energy I0 Drain current\n" + lines("{e} {i0} {raw}"),
    "unclosed quote": '"energy,i0,tey\n' + lines("{e},{i0},{raw}"),
    "count of rows": "240 2\n" + lines("{e} {y}"),
    "range above the data": "915 974.75\n0.25 1\n" + lines("{e} {y}"),
    "strays above the names": "931.0,2,3\n932.0,2,3\nenergy,i0,tey\n" + lines("{e},{i0},{raw}"),
    "strays below the names": "energy i0 tey\n1 1 1\n0 0 0\n" + lines("{e} {i0} {raw}"),
    "strays in keV": "240 2\n" + lines("{k:.6f} {y}", k=ENERGY / 1000),
    "strays below the data": lines("{e} {y}") + "932.5 2100\n",
    "a table of motors": "1 2 3 4 5\n" * 9 + "\nenergy i0 tey\n" + lines("{e} {i0} {raw}"),
    "long header": "motor = 1.5 2.5\n" * 400 + "energy i0 tey\n" + lines("{e} {i0} {raw}"),
    "a name on each line": "Weights:\n1 1 1 1\nData:\nClock\nAchieved Energy\nI0\nTEY\n\n"
    + lines("1 {e} {i0} {raw}"),
    "numbered names": "# Column 1: energy\n# Column 2: I0\n# Column 3: TEY\n"
    + lines("{e} {i0} {raw}"),
    "full fields, on the left": "#Beam energy Count timer I0          If\n"
    + lines("{e} 1 {i0} {raw}"),
    "full fields, on the right": "      Energy Count timer Mesh signal         TEY\n"
    + lines("{e} 1 {i0} {raw}"),
    "a rule under the names": "Energy  I0  TEY\n------  --  ---\n" + lines("{e} {i0} {raw}"),
    "comment among the rows": "energy,i0,tey\n"
    + lines("{e},{i0},{raw}").replace("\n940.0,", "\n# top-up\n940.0,"),
    "names again on each page": "energy,i0,tey\n"
    + lines("{e},{i0},{raw}").replace("\n940.0,", "\nenergy,i0,tey\n940.0,"),
    "clock time first": "date time energy i0 tey\n" + lines("2024-03-01 12:00:00 {e} {i0} {raw}"),
    "keV in the units row": "Energy,TEY\nkeV,nA\n" + lines("{k:.6f},{y}", k=ENERGY / 1000),
    "meV": "Energy (meV),TEY\n" + lines("{k},{y}", k=ENERGY * 1000),
    "eV that says keV": "Energy (keV),TEY\n" + lines("{e},{y}"),
    "old Macintosh line ends": lines("{e},{y}").replace("\n", "\r"),
    "SPEC with detector spectra": "#S 7 scan\n#@MCA 2\n#L Energy  I0  TEY\n"
    + lines("@A 931 7\\\n 932 2 5\\\n 933 4 1\n{e} {i0} {raw}"),
    "derivative": "E,counts,d(counts)/dE,2nd derivative\n" + lines("{e},{y},{i0},{raw}"),
    "difference": "E,TEY,XMCD,TEY diff\n" + lines("{e},{y},{raw},{raw}"),
    "binding energy beside": "Binding energy,Photon energy,TEY\n"
    + lines("{s},{e},{y}", s=ENERGY - 3),
    "housekeeping": "Energy,Ring current,T sample,Vacuum,I0,Dead time,TEY\n"
    + lines("{e},{i0},300,{i0},{i0},{raw},{raw}"),
    "gain of I0": "Energy,I0 gain,I0,I0 error,TEY\n" + lines("{e},9,{i0},{n},{raw}"),
    "dead I0": "Energy,I0,TEY\n" + lines("{e},0,{y}"),
    "ratio under any name": "Energy,I0,TEY,XAS\n" + lines("{e},{i0},{raw},{y}"),
    "raw and normalised": "Energy,Counts,Normalised\n" + lines("{e},{raw},{y}"),
    "unnamed detector with I0": "Energy,I0,ch1,ch2\n" + lines("{e},{i0},{raw},{i0}"),
    "negative I0": "Energy,I0,TEY\n" + lines("{e},-{i0},{raw}"),
    "I0 with energies of its own": "Energy,I0,Energy,TEY\n" + lines("{e},{i0},{e},{raw}"),
    "long, by detector": "energy,variable,value\n" + lines("{e},I0,{i0}\n{e},TEY,{raw}"),
    "dashes for comments": "-- run 2\n-- energy i0 tey\n" + lines("{e} {i0} {raw}"),
    "words among the rows": "energy tey\n"
    + lines("{e} {y}").replace("\n940.0 ", "\n# beam lost\n940.0 "),
    "a heading with nothing under it": "energy,i0,tey,remarks\n" + lines("{e},{i0},{raw}"),
    "parts of a simulation": "energy_eV,absorption,site_1_contribution,raw_feff\n"
    + lines("{e},{y},{raw},{raw}"),
    "a potential called E": "E (V),energy,tey\n" + lines("{v},{e},{y}", v=ENERGY / 100 - 8.4),
    "a goal": "Mono Energy Goal,Mono Energy,Io,TEY\n" + lines("{s},{e},{i0},{raw}", s=ENERGY + 1),
    "corrected for I0": "Energy,I0,TEY (I0 corrected)\n" + lines("{e},{i0},{y}"),
    "a foil behind": "energy,I0,TEY,Iref\n" + lines("{e},{i0},{raw},{t}", t=I0 / COUNTS),
    "a slow wave in the ring": "Energy,Counts,Ring (mA)\n"
    + lines("{e},{y},{r}", r=400 - 0.4 * ENERGY + 370 + 8 * np.sin((ENERGY - 915) / 4)),
    "Markdown": "| energy | i0 | tey |\n|---|---|---|\n" + lines("| {e} | {i0} | {raw} |"),
    "in rows, with I0": "".join(
        f"{name};" + ";".join(map(str, row)) + "\n"
        for name, row in (("eV", ENERGY), ("I0", I0), ("TEY", COUNTS * I0))
    ),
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


def test_side_by_side_spectra_keep_their_labels(tmp_path):
    path = save_csv(
        tmp_path / "a.csv", ENERGY, *mixture(np.eye(3), ENERGY), header="E,-0.2 V,0.1 V,0.4 V"
    )
    spectrum = read(path)
    assert spectrum.labels == ("-0.2 V", "0.1 V", "0.4 V")


def test_pairs_of_columns_have_their_own_axes(tmp_path):
    path = save_csv(
        tmp_path / "a.csv", ENERGY, COUNTS, ENERGY + 1, 2 * COUNTS, header="eV,first,eV,second"
    )
    with pytest.raises(InputError, match=r"--dataset from: 'first'.*'second'"):
        read(path)
    second = read(path, dataset="second")
    assert np.array(list(second)) == pytest.approx(np.array([ENERGY + 1, 2 * COUNTS]))


def test_ambiguous_columns_are_listed_and_options_settle_them(tmp_path):
    path = save_csv(tmp_path / "a.csv", ENERGY, I0, COUNTS * I0, header="energy,ch1,ch2")
    with pytest.raises(InputError, match="1 'energy', 2 'ch1', 3 'ch2'"):
        read(path)
    assert read(path, signal_column="ch2", i0_column="2").intensity == pytest.approx(COUNTS)
    with pytest.raises(InputError, match="the same column"):
        read(path, signal_column="ch1", i0_column=2)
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
        "Cu2O,CuO_norm",
        "sigma+,sigma-",
        "film_bkg_sub,CuO_diff_cell",
        "diffusion couple,CuO",
    ],
)
def test_no_sample_is_lost_to_its_name(tmp_path, header):
    spectra = mixture(np.eye(3)[1:], ENERGY)
    spectrum = read(save_csv(tmp_path / "a.csv", ENERGY, *spectra, header=f"Energy,{header}"))
    assert spectrum.labels == tuple(header.split(","))
    assert spectrum.intensity == pytest.approx(spectra)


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
        ("a.csv", bytes(range(256)) * 3, "neither text nor a known format"),
        ("a.csv", ("BE (eV),cps\n" + lines("{e},{y}")).encode(), "photoemission"),
        ("a.csv", ("# x is binding energy\n" + lines("{e},{y}")).encode(), "photoemission"),
        ("a.csv", ("# x: Binding Energy\n" + lines("{e},{y}")).encode(), "photoemission"),
        ("a.csv", ("Energy,dμ/dE\n" + lines("{e},{y}")).encode(), "derivative"),
        ("a.csv", ("Energy,I0\n" + lines("{e},{i0}")).encode(), "no column of intensities"),
        ("a.csv", b'"' + b"x" * 200_000 + b'",1\n2\n', "only one column"),
        ("a.tsv", lines("{k}\t{y:,.0f}", k=range(850, 1090)).encode(), "decimal or thousands"),
        ("a.xlsx", b"not a zip", "not a readable workbook"),
        ("a.dm4", b"garbage" * 9, "not a readable .dm4"),
        ("a.hspy", b"garbage", "not a readable .hspy.*damaged"),
    ],
)
def test_bad_files_are_named_with_their_problem(tmp_path, name, content, problem):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}: .*{problem}"):
        read(tmp_path / name)


def test_blank_cells_become_gaps(tmp_path):
    path = save_csv(tmp_path / "a.csv", ENERGY, edge("Cu", ENERGY))
    rows = path.read_text().splitlines()
    rows[10], rows[20] = "917.25,", "919.75,#N/A"
    path.write_text("\n".join(rows))
    assert np.flatnonzero(np.isnan(read(path).intensity)).tolist() == [9, 19]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_labels_survive_any_usual_encoding(tmp_path, encoding):
    text = "Énergie (eV)\tCu 25°C\tréduit 5 µA\n" + lines("{e}\t{y}\t{y}")
    (tmp_path / "a.txt").write_text(text, encoding=encoding)
    assert read(tmp_path / "a.txt").labels == ("Cu 25°C", "réduit 5 µA")


def test_a_comment_in_another_code_page_does_not_stop_the_numbers(tmp_path):
    (tmp_path / "a.txt").write_text("# 試料　酸化銅\n" + lines("{e} {y}"), encoding="cp932")
    assert read(tmp_path / "a.txt").intensity == pytest.approx(COUNTS)


@pytest.mark.parametrize(
    ("header", "template", "labels"),
    [
        ("Photon Energy,Absorption\neV,\n,As grown\n", "{e},{y}", ("As grown",)),
        ("Energy,TEY,TEY\neV,a.u.,a.u.\n,fresh,aged\n", "{e},{y},{y}", ("fresh", "aged")),
        ("Energy\tTEY\tTFY\neV\t\t\n\tfilm\tfilm\n", "{e}\t{y}\t{y}", ("film TEY", "film TFY")),
        ("fresh,,aged,\nEnergy,TEY,Energy,TEY\n", "{e},{y},{e},{y}", ("fresh TEY", "aged TEY")),
        (",0.1,0.25\n", "{e},{y},{y}", ("0.1", "0.25")),
    ],
)
def test_samples_named_in_another_row_of_the_header(tmp_path, header, template, labels):
    (tmp_path / "a.dat").write_text(header + lines(template))
    spectrum = read(tmp_path / "a.dat")
    assert spectrum.labels == labels
    assert np.atleast_2d(spectrum.intensity) == pytest.approx(np.tile(COUNTS, (len(labels), 1)))


def test_blocks_with_other_headings_are_other_data_sets(tmp_path):
    first = "# fresh\nenergy,i0,tey\n" + lines("{e},{i0},{raw}")
    (tmp_path / "a.csv").write_text(first + "# aged\nenergy,tey,i0\n" + lines("{e},{raw},{i0}"))
    for name in ("fresh", "aged"):
        assert read(tmp_path / "a.csv", dataset=name).intensity == pytest.approx(COUNTS)


def test_each_sample_is_divided_by_its_own_i0(tmp_path):
    columns = COUNTS * I0, COUNTS * I0**2, I0**2, I0
    path = save_csv(
        tmp_path / "a.csv", ENERGY, *columns, header="E,TEY left,TEY right,I0 right,I0 left"
    )
    assert read(path).intensity == pytest.approx(np.array([COUNTS, COUNTS]))


@pytest.mark.parametrize("names", ["ca61sr,ca62sr,ca63sr,ca64sr,ca65sr", ",,,,", "A,B,C,D,F"])
def test_numbered_amplifiers_are_not_taken_for_a_series(tmp_path, names):
    path = save_csv(tmp_path / "a.csv", ENERGY, I0, *[COUNTS * I0] * 4, header=f"energy,{names}")
    with pytest.raises(InputError, match="cannot tell signal from I0"):
        read(path)
    assert read(path, i0_column="none").count == 5


def test_a_difference_named_for_its_terms_is_left_out(tmp_path):
    first, second = mixture(np.eye(3)[1:], ENERGY)
    path = save_csv(
        tmp_path / "a.csv", ENERGY, first, second, second - first / 4, header="E,old,new,new - old"
    )
    assert read(path).labels == ("old", "new")


def test_two_monitors_for_one_signal_are_ambiguous(tmp_path):
    path = save_csv(tmp_path / "a.csv", ENERGY, I0, I0**2, COUNTS, header="E,I0 up,I0 down,TEY")
    with pytest.raises(InputError, match="several I0") as raised:
        read(path)
    assert raised.value.columns == ("E", "I0 up", "I0 down", "TEY")


@pytest.mark.parametrize(
    ("header", "option"),
    [("Binding energy,counts", {"energy_column": 1}), ("E,diff", {"signal_column": "diff"})],
)
def test_a_misleading_name_can_be_overruled(tmp_path, header, option):
    path = save_csv(tmp_path / "a.csv", ENERGY, COUNTS, header=header)
    assert read(path, **option).intensity == pytest.approx(COUNTS)


@pytest.mark.parametrize(("error", "shift"), [(0, 0), (9, -9), (9, 0), (-7, 0), (60, -60)])
def test_transmission_is_recognised_on_a_misplaced_axis(tmp_path, error, shift):
    passed = I0 * np.exp(-COUNTS / 1000)
    path = save_csv(tmp_path / "a.csv", ENERGY + error, I0, passed, header="energy,I0,I1")
    energy, intensity = read(path, shift=shift)
    assert energy == pytest.approx(ENERGY + error)
    assert intensity == pytest.approx(COUNTS / 1000)


@pytest.mark.parametrize(
    "header", ["energy,counts", "Energy,I0,TEY", "Energy,Mesh,TFY", "E,I0,It", "E,0 s,30 s,60 s"]
)
def test_the_model_is_not_asked_where_names_decide(tmp_path, monkeypatch, header):
    monkeypatch.delattr(type(load_model()), "assess")
    path = save_csv(tmp_path / "a.csv", ENERGY, *[COUNTS] * header.count(","), header=header)
    assert read(path).energy == pytest.approx(ENERGY)


def test_cells_of_a_sheet_of_words(tmp_path):
    (tmp_path / "a.csv").write_text("# log\nfile;potential (V)\n\nscan 1.dat;-0,2\n", "utf-16")
    assert read_cells(tmp_path / "a.csv") == [["file", "potential (V)"], ["scan 1.dat", "-0,2"]]
