import gzip
import json

import hyperspy.api as hs
import numpy as np
import pytest
from simulated import ENERGY, edge

from cuvalence import InputError, read

METAL, OXIDE = (np.round(1 + edge(name), 5) for name in ("Cu", "CuO"))
BEAM = 2 + np.sin(ENERGY / 9) / 4


def written(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def rows(*columns):
    return "".join("\t" + "\t".join(map(str, row)) + "\n" for row in zip(*columns, strict=True))


def assert_reads_as(spectrum, intensity, energy=ENERGY):
    assert spectrum.energy == pytest.approx(energy)
    assert spectrum.intensity == pytest.approx(np.array(intensity), abs=1e-5)


def msa(body=None, **changes):
    keys = {"FORMAT": "EMSA/MAS", "NPOINTS": "480.", "XUNITS": "eV", "DATATYPE": "Y"}
    keys |= {"XPERCHAN": 0.25, "OFFSET": 880, **changes, "SPECTRUM": ""}
    header = "".join(f"#{key:12}: {value}\n" for key, value in keys.items() if value is not None)
    return header + (body or rows(OXIDE) + "#ENDOFDATA   :\n")


@pytest.mark.parametrize("layout", ["Y", "XY"])
def test_msa_from_hyperspy(tmp_path, layout):
    axis = {"offset": 880, "scale": 0.25, "units": "eV", "size": len(ENERGY)}
    hs.signals.Signal1D(METAL, axes=[axis]).save(tmp_path / "a.msa", format=layout)
    assert_reads_as(read(tmp_path / "a.msa"), METAL)


@pytest.mark.parametrize(
    "text",
    [
        msa(XUNITS="Energy loss [eV]"),
        msa(XUNITS="keV", XPERCHAN="2.5 E-04", OFFSET=0.88),
        msa(XUNITS=None, SIGNALTYPE="ELS", TITLE="Cu: oxidised"),
        msa(rows(*OXIDE.reshape(-1, 4).T).replace("\t", ", ")),
        msa().replace(".", ","),
        rows(ENERGY, OXIDE),
    ],
    ids=["units in words", "keV", "no units", "four a line", "decimal commas", "no header"],
)
def test_msa_as_programs_write_it(tmp_path, text):
    assert_reads_as(read(written(tmp_path / "a.msa", text)), OXIDE)


def test_xy_msa_keeps_its_uneven_energies(tmp_path):
    text = msa("920, 1, 931.5, 2\n932, 3\n970, 4\n", DATATYPE="XY", NPOINTS=4)
    assert_reads_as(read(written(tmp_path / "a.txt", text)), [1, 2, 3, 4], [920, 931.5, 932, 970])


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (msa(OFFSET=None), "no energy calibration"),
        (msa(rows(OXIDE[:300])), "300 points where NPOINTS is 480"),
        (msa(rows(ENERGY, OXIDE)), "DATATYPE is wrong"),
        (msa(SIGNALTYPE="EDS"), "SIGNALTYPE is EDS"),
        (msa(XLABEL="Binding Energy"), "photoemission"),
    ],
)
def test_msa_that_would_mislead(tmp_path, text, problem):
    with pytest.raises(InputError, match=problem):
        read(written(tmp_path / "a.msa", text))


def wave(declaration, *columns, scale=""):
    return f"WAVES{declaration}\nBEGIN\n{rows(*columns)}END\n" + f"X {scale}\n" * bool(scale)


PER_POINT = 'SetScale/P x 880,0.25,"eV", '
IGOR = {
    "by step": wave("/D tey", OXIDE, scale=PER_POINT + 'tey; SetScale y 0,0,"", tey'),
    "first and last": wave(
        " /N=(480) 'my tey'", OXIDE, scale="SetScale/I x, 880, 999.75, 'my tey'"
    ),
    "first and beyond": wave("/O w", OXIDE, scale='SetScale x 0.88,1,"keV", W'),
    "a pair of waves": wave("/D\thv\tsample", ENERGY, OXIDE),
    "unnamed waves": wave("\twave0\twave1", ENERGY, OXIDE),
    "with I0": wave("/D i0, tey", BEAM, BEAM * OXIDE, scale=PER_POINT + "i0, tey"),
    "a block each": wave(" energy", ENERGY) + wave("/T notes", ['"a b"']) + wave(" tey", OXIDE),
    "a matrix": wave("/N=(480,2) table", ENERGY, OXIDE),
}


@pytest.mark.parametrize("form", IGOR)
def test_igor_text(tmp_path, form):
    text = ("IGOR\n" + IGOR[form]).replace("\n", "\r")
    assert_reads_as(read(written(tmp_path / "a.itx", text)), OXIDE)


def test_igor_stack_has_x_along_its_rows(tmp_path):
    cube = OXIDE * np.arange(1, 7).reshape(2, 3, 1)
    scales = 'SetScale/P x 0,2,"um", s; SetScale/P y 0,5,"um", s; SetScale/P z 880,0.25,"eV", s'
    text = "IGOR\n" + wave("/N=(3,2,480) s", *cube.T.reshape(-1, 2).T, scale=scales)
    spectrum = read(written(tmp_path / "a.itx", text))
    assert_reads_as(spectrum, cube)
    assert [(axis.name, axis.step) for axis in spectrum.axes] == [("y", 5), ("x", 2)]


@pytest.mark.parametrize(
    ("text", "problem"), [(wave(" tey", OXIDE), "x scaling"), (IGOR["by step"][:999], "incomplete")]
)
def test_igor_text_that_cannot_be_used(tmp_path, text, problem):
    with pytest.raises(InputError, match=problem):
        read(written(tmp_path / "a.itx", "IGOR\n" + text))


GROUPS = {
    "aaaaa": {
        "args": {"label": "it's µ (a); b", "bkg_eshift": -1.5},
        "x": ENERGY + 1.5,
        "y": METAL,
    },
    "bbbbb": {"args": {"label": "oxide"}, "x": ENERGY, "y": OXIDE, "i0": BEAM},
    "ccccc": {"args": {"label": "chi", "is_chi": 1}, "x": ENERGY / 1000, "y": BEAM},
}
ATHENA_HEADER = "# Athena project file -- Demeter version 0.9.26"


def perl_project():
    def quoted(value):
        text = str(value)
        return '"it\'s \\x{b5} (a); b"' if "µ" in text else repr(text)

    lines = [ATHENA_HEADER, "system('exit 1');"]
    for key, group in GROUPS.items():
        settings = ",".join(f"'{name}',{quoted(value)}" for name, value in group["args"].items())
        lines += [f"$old_group = '{key}';", f"@args = ('titles',['a','b'],'x',undef,{settings});"]
        lines += [f"@{n} = ({','.join(map(quoted, v))});" for n, v in group.items() if n != "args"]
        lines += ["$xdi = bless( {'a' => 1}, 'Xray::XDI' );", "[record]   # create object"]
    return "\n".join([*lines, "@journal = ('it\\'s done');", "1;"])


def json_project():
    project = {"_____header1": ATHENA_HEADER, **dict(reversed(GROUPS.items()))}
    return json.dumps(project | {"_____order": list(GROUPS)}, default=lambda a: list(map(str, a)))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("project", [perl_project, json_project])
def test_athena_project(tmp_path, project, pack):
    path = tmp_path / "a.prj"
    path.write_bytes(pack(project().encode()))
    with pytest.raises(InputError, match="several data sets") as raised:
        read(path)
    assert raised.value.datasets == ("it's µ (a); b", "oxide")
    assert_reads_as(read(path, dataset="1"), METAL)
    assert_reads_as(read(path, dataset="oxide"), OXIDE)


@pytest.mark.parametrize("project", [perl_project, json_project])
def test_athena_project_cut_short(tmp_path, project):
    with pytest.raises(InputError, match="incomplete"):
        read(written(tmp_path / "a.prj", project()[:6000]))
