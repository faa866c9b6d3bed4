"""The elements that a user says are present, reduced to the groups that the model knows."""

import re
from collections.abc import Iterable

import numpy as np

from cuvalence.core.errors import InputError

GROUPS = {
    "oxygen": "O",
    "sulfur": "S",
    "heavy chalcogen": "Se Te",
    "fluorine": "F",
    "heavy halogen": "Cl Br I At",
    "nitrogen": "N",
    "pnictogen": "P As",
    "organic": "H C",
    "metalloid": "B Si Ge Sb Bi Po",
    "magnetic 3d": "V Cr Mn Fe Co",
    "early transition": "Ti Zr Hf Nb Ta Mo W Tc Re",
    "late transition": "Ni Ru Rh Pd Ag Os Ir Pt Au",
    "post-transition": "Be Al Zn Ga Cd In Sn Hg Tl Pb",
    "rare earth": "Sc Y La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu Ac Th Pa U Np Pu Am Cm",
    "alkaline": "Li Na K Rb Cs Fr Mg Ca Sr Ba Ra",
}
GROUP_OF = {symbol: i for i, members in enumerate(GROUPS.values()) for symbol in members.split()}
SYMBOLS = {*GROUP_OF, "Cu", "He", "Ne", "Ar", "Kr", "Xe", "Rn"}


def parse_elements(elements: str | Iterable[str] | None) -> frozenset[str] | None:
    """Accepts "Cu,O", "cu o", a formula such as "CuFeS2", or a list of symbols."""
    if elements is None:
        return None
    text = elements if isinstance(elements, str) else ",".join(elements)
    symbols = set()
    for word in re.findall(r"[^\W\d]+", text):
        parts = [word.capitalize()]
        if parts[0] not in SYMBOLS and re.fullmatch("([A-Z][a-z]?)+", word):
            parts = re.findall("[A-Z][a-z]?", word)
        if not SYMBOLS.issuperset(parts):
            raise InputError(f"{word!r} is not an element; give symbols, as in Cu,Fe,S")
        symbols.update(parts)
    return frozenset(symbols | {"Cu"}) if symbols else None


def group_flags(symbols: Iterable[str]) -> np.ndarray:
    flags = np.zeros(len(GROUPS), bool)
    flags[[GROUP_OF[symbol] for symbol in symbols if symbol in GROUP_OF]] = True
    return flags
