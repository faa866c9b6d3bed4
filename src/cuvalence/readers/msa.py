"""EMSA/MAS spectral data files (ISO 22029): `#KEYWORD : value` lines, then the numbers."""

import re

import numpy as np

from cuvalence.core.errors import InputError
from cuvalence.readers import cells, limits
from cuvalence.readers.names import Quantity
from cuvalence.readers.scans import Channel, Scan

SIGNATURE = re.compile(r"(?im)^ *#(FORMAT[ \t]*:.*MSA|XPERCHAN\b|DATATYPE[ \t]*:[ \t]*X?Y\b)")
KEYWORD = re.compile(r"(?m)^[ \t]*#(\w+)\b[^:\n]*:(.*)")
NOT_ABSORPTION = {"EDS", "WDS", "XRF", "PES", "XPS", "AES", "CLS", "GAM"}  # signal types


def read(text: str) -> list[Scan]:
    header = {key.upper(): value.strip() for key, value in KEYWORD.findall(text)}
    technique = header.get("SIGNALTYPE", "").upper()
    if technique[:3] in NOT_ABSORPTION:
        raise InputError(f"its SIGNALTYPE is {technique}; give an EELS or XAS spectrum")
    body = re.split(r"(?im)^[ \t]*#SPECTRUM\b.*", text)[-1]
    body = re.sub(r"(?m)^[ \t]*#.*", "", re.split(r"(?im)^[ \t]*#ENDOFDATA", body)[0])
    if "." not in body and "," in header.get("XPERCHAN", ""):  # saved with decimal commas
        body = re.sub(r"(?<=\d),(?=\d)", ".", body)
    numbers = cells.floats(re.findall(r"[^\s,;]+", body))
    limits.check_limit(len(numbers), limits.MAX_POINTS, "channels", "bin the spectrum")
    has_pairs = header.get("DATATYPE", "").upper() == "XY"
    _check_count(len(numbers) / (2 if has_pairs else 1), header)
    if has_pairs:
        energy, counts = numbers.reshape(-1, 2).T
    else:
        offset, step = _number(header, "OFFSET"), _number(header, "XPERCHAN")
        if not np.isfinite(offset + step):
            raise InputError("no energy calibration; add the XPERCHAN and OFFSET lines")
        energy, counts = offset + step * np.arange(len(numbers)), numbers
    signal = Quantity.ABSORPTION if technique in ("ELS", "EELS") else Quantity.UNKNOWN
    channels = [
        Channel("energy", energy, (header.get("XLABEL") or "energy",), header.get("XUNITS", "")),
        Channel(header.get("YLABEL") or "counts", counts, declared=signal),
    ]
    return [Scan("", channels)]


def _number(header: dict[str, str], key: str) -> float:
    value = re.sub(r" +(?=[eE][-+])", "", header.get(key, "")).replace(",", ".")
    return float(cells.floats(value.split()[:1] or [""])[0])


def _check_count(count: float, header: dict[str, str]) -> None:
    stated = _number(header, "NPOINTS")
    is_cut_short = count < stated and "ENDOFDATA" not in header
    if count < 2 or count % 1 or is_cut_short or count >= 2 * stated > 0:
        expected = f" where NPOINTS is {stated:g}" * bool(stated > 0)
        raise InputError(
            f"holds {count:g} points{expected}; it is incomplete, or its DATATYPE is wrong"
        )
