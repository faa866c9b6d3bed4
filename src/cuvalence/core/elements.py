"""The elements that a user says are present, reduced to the groups that the model knows."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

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
    """Accepts "Cu,O", "cu o", a formula such as "Cu3(PO4)2", or a list of symbols."""
    if elements is None:
        return None
    is_list = isinstance(elements, Iterable) and not isinstance(elements, str)
    parts: list[Any] = list(elements) if is_list else [elements]
    if not all(isinstance(part, str) for part in parts):
        raise InputError(f"the elements are {elements!r}; give symbols, as in Cu,Fe,S")
    text = unicodedata.normalize("NFKC", ",".join(parts)).replace("CU", "Cu")
    symbols = {s for item in re.split(r"[,;\s]+", text) for s in _symbols_in(item)}
    if not symbols and re.search(r"\w", text):
        raise InputError(f"{text!r} names no element; give symbols, as in Cu,Fe,S")
    return frozenset(symbols | {"Cu"}) if symbols else None


def _symbols_in(item: str) -> list[str]:
    """In a formula, case tells CO from Co. A symbol on its own may be in any case."""
    symbols = []
    # Without a state such as (II), or the unknown in La2-xSrxCuO4 or YBa2Cu3O7-δ.
    item = re.sub(r"\((I{1,3}|IV)\)|(?<=[-+−])[xydδ]|(?<=[\dA-Z])x|(?<=[A-Z][a-z])[xy]", " ", item)
    for word in re.findall(r"[^\W\d_]+", item):
        if re.fullmatch("[A-Z]{2,}CO", word) and word == item:  # YBCO is not Y, B, C and O
            raise InputError(f"{word!r} is an acronym; write out the formula, as in YBa2Cu3O7")
        as_formula = re.findall("[A-Z][a-z]?|.", word)
        as_symbol = [word.capitalize()]
        readings = (as_symbol, as_formula) if word == item else (as_formula, as_symbol)
        reading = next(filter(SYMBOLS.issuperset, readings), None)
        if reading is None:
            raise InputError(f"{word!r} is not an element; give symbols, as in Cu,Fe,S")
        symbols += reading
    return symbols


def group_flags(symbols: Iterable[str]) -> np.ndarray:
    flags = np.zeros(len(GROUPS), bool)
    flags[[GROUP_OF[symbol] for symbol in symbols if symbol in GROUP_OF]] = True
    return flags
