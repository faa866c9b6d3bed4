"""Simulated spectra with known answers, and writers for the formats that tests read back."""

import struct

import numpy as np

from cuvalence import load_model

ENERGY = np.arange(880, 1000, 0.25)


def edge(formula, energy=ENERGY):
    """The shipped model's FEFF-based spectrum of a material, with an edge step of about 1."""
    return load_model().typical_edge(formula, energy)


def mixture(fractions, energy=ENERGY):
    return np.asarray(fractions) @ [edge(name, energy) for name in ("Cu", "Cu2O", "CuO")]


def power_law(energy=ENERGY, level=5.0):
    return level * (energy / 930) ** -3.2


def peak(energy, centre, fwhm):
    return np.exp(-0.5 * ((energy - centre) / (fwhm / 2.355)) ** 2)


def low_loss(energy, thickness, offset=0.0):
    """A zero-loss peak and Poisson-distributed plasmons, of unit total area."""
    curve = peak(energy, offset, 0.8) / 0.8
    for order, weight in ((1, thickness), (2, thickness**2 / 2), (3, thickness**3 / 6)):
        width = 9 * order**0.5
        curve = curve + weight * peak(energy, offset + 20 * order, width) / width
    return curve / curve.sum()


def scattered(spectrum, energy, thickness):
    loss = np.arange(-40, 360) * (energy[1] - energy[0])
    return np.convolve(spectrum, low_loss(loss, thickness))[40 : 40 + len(spectrum)]


def save_csv(path, energy, *columns, header="energy,intensity"):
    np.savetxt(path, np.column_stack([energy, *columns]), "%.8g", ",", header=header, comments="")
    return path


def save_dm(path, images):
    """Write (name, data, [(offset, scale, units) per array axis]) as DigitalMicrograph tags."""
    size = ">q" if path.suffix == ".dm4" else ">i"

    def value(item):
        if isinstance(item, str):
            info, raw = [20, 4, len(item)], item.encode("utf-16-le")
        elif isinstance(item, np.ndarray):
            info, raw = [20, 6, item.size], item.astype("<f4").tobytes()
        else:
            code, layout = (3, "<i") if isinstance(item, int) else (6, "<f")
            info, raw = [code], struct.pack(layout, item)
        return b"%%%%" + b"".join(struct.pack(size, n) for n in [len(info), *info]) + raw

    def group(members):
        pairs = members.items() if isinstance(members, dict) else [("", m) for m in members]
        out = b"\0\1" + struct.pack(size, len(pairs))
        for name, item in pairs:
            nested = isinstance(item, dict | list)
            body = group(item) if nested else value(item)
            length = struct.pack(size, len(body)) if size == ">q" else b""
            out += (
                struct.pack(">Bh", 20 if nested else 21, len(name)) + name.encode() + length + body
            )
        return out

    def image(name, data, axes):
        dimensions = [{"Origin": -o / s, "Scale": float(s), "Units": u} for o, s, u in axes[::-1]]
        content = {"Calibrations": {"Dimension": dimensions}, "Data": data, "DataType": 2}
        content["Dimensions"] = [int(n) for n in data.shape[::-1]]
        return {"ImageData": content, "ImageTags": {"Note": "simulated"}, "Name": name}

    body = group({"ImageList": [image(*parts) for parts in images]})
    header = struct.pack(">i", int(path.suffix[-1])) + struct.pack(size, len(body))
    path.write_bytes(header + struct.pack(">i", 1) + body + bytes(8))
    return path
