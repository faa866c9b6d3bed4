"""What people call their columns and arrays.

The patterns match `words_of` a name: lower-case words, with single spaces for all punctuation.
"""

import re
import unicodedata
from enum import Enum, auto
from functools import lru_cache

LONGEST_NAME = 200


class Quantity(Enum):
    """What a channel holds, as far as its name or its format tells."""

    ENERGY = auto()
    PHOTOELECTRON_ENERGY = auto()
    ABSORPTION = auto()  # needs neither I0 nor a logarithm
    YIELD = auto()  # of electrons or fluorescence: it rises with absorption
    TRANSMITTED = auto()
    SIGNAL = auto()  # either of those two
    I0 = auto()
    POSSIBLE_I0 = auto()
    DERIVATIVE = auto()  # or a difference
    BY_PRODUCT = auto()  # of processing: errors, backgrounds, fits
    HOUSEKEEPING = auto()
    UNKNOWN = auto()


SIGNALS = {Quantity.ABSORPTION, Quantity.YIELD, Quantity.TRANSMITTED, Quantity.SIGNAL}
MONITORING = {Quantity.I0, Quantity.POSSIBLE_I0}

ENERGY = re.compile(r"energ|\b([km]?ev|hv|hν|hnu|mono|eloss|eph)\b|^(e|en|loss)\b")
READ_BACK = re.compile(r"read|actual|enc|rbv|feedback|fbk|calib")
SET_POINT = re.compile(r"set|goal|request|target|demand|nominal|epu|undul|\bid\b")
# Other energies, and an electrode's potential E.
NOT_INCIDENT = re.compile(r"emi(ss|tt)|fluor|\b(mca|sdd|xrf|ring|resolution|m?v|rhe)\b")
CERTAINLY_TRANSMITTED = re.compile(r"\b(i ?(t|trans)|transmitted)\b")  # I1 or a diode may not be
REFERENCE = re.compile(r"ref(er\w*)?\b")
REPEAT = re.compile(r"^(scan|sweep|repeat|rep|run|pass)( ?(no|nr|num\w*|id|index))?$")
# A step of a series, as against a numbered channel of some amplifier.
STEP = re.compile(
    r"\d ?(m?v|m?s|sec|min|h|k|c|deg|[nuμ]m|ma)\b"
    r"|^(scan|sample|spec\w*|run|sweep|t|time|frame|step|cycle|pixel|point|pos\w*) ?\d"
)
ANONYMOUS = re.compile(
    r"(ch(an(nel)?)?|col(umn)?|data|arr|wave|var|det(ector)?|counter|scaler|ai|adc|[a-z])?[ \d]*"
)
# Best first. The second ion chamber is before the sample at some beamlines, and behind at others.
SECOND_CHAMBER = re.compile(r"\bic ?1\b")
MONITORS = (
    re.compile(r"\b(i ?0[a-z]*|io|i ?zero|incident|incoming|flux|white (spectrum|data)|monitor)\b"),
    re.compile(r"\b(mon|(au)?mesh|(gold|au) grid)\b"),
    re.compile(r"\bic ?0\b"),
    re.compile(r"\bmirror( current)?\b"),
    SECOND_CHAMBER,
)


def _first_or_last(words: str) -> str:
    """In the middle of a name, such words are likelier to describe a sample."""
    return rf"^({words})\b|\b({words})$"


_NORMALISED = r"^(x?mu|mu ?(trans|fluor|e)|od|optical density|absor(?!bed)\w+|flat)\b|\bnorm\w*"
_YIELD = r"\b(i?[tpa][ef]y\d*|[ef]y|i ?f|i?fluo\w*|drain|yield|sample current)\b"
_TRANSMITTED = r"\b(i ?(t|1|trans)|trans(mi\w*)?|\w*diode)\b"
_SIGNAL = r"intens\w*|^(counts?|cps)\b|\b(signal|i ?s|eels|xas|absorbed)\b"
_BEAM = r"(i ?0[a-z]*|io|i ?zero|mon(itor)?|(au ?)?mesh)\b"
_MEANINGS = {
    Quantity.PHOTOELECTRON_ENERGY: r"\b(binding|kinetic) ?(e\b|energ)|^(b ?e|k ?e|e ?b)( ev)?$",
    Quantity.DERIVATIVE: (
        r"\b(deriv\w*|[nf]?der[12]?|difference|xm?[cl]d|dichro\w*)\b"
        rf"|{_first_or_last('diff|delta|gradient|residuals?')}"
        r"|\bd ?\w+( e)? (over )?d ?[ex]2?\b|\bd2?(mu|i|y|norm)de2?\b|\w minus \w|^n?sec( norm)?$"
    ),
    Quantity.BY_PRODUCT: (
        r"\b(err(ors?)?|stde?v\w*|stddev|uncert\w*|variance|[io]cr|(dead|live) ?time)\b"
        r"|\bsigma\b(?! (plus|minus|pol))"
        rf"|({_first_or_last('[nf]?bkg|gain|dark|sensitivity')})(?! (sub|corr|remov|free))"
        r"|^(i ?r(ef\w*)?|(mu|norm)refer)$"  # a foil behind the sample
        r"|\bcontribution\b|^raw feff$"  # as `cuvalence simulate` writes them
        r"|^((counts|intensity|signal|mu|y) )?(std|sd)( dev\w*)?$"
        r"|^(bg|chie?|fit|baseline|background( counts| fit)?|(pre|post) edge)$"
    ),
    Quantity.ABSORPTION: (
        rf"\w (over|div\w*( by)?|norm\w* (to|by)) {_BEAM}|\b(ln|log\d*) .*{_BEAM}"
        rf"|\b[tpa][ef]y i ?0\b|\bi ?0 (normali[sz]ed|corrected)\b"
    ),
    Quantity.I0: MONITORS[0].pattern,
    Quantity.POSSIBLE_I0: "|".join(monitor.pattern for monitor in MONITORS[1:]),
}
_PATTERNS = [
    (quantity, re.compile(pattern))
    for quantity, pattern in (
        *_MEANINGS.items(),
        (Quantity.ABSORPTION, _NORMALISED),
        (Quantity.YIELD, _YIELD),
        (Quantity.TRANSMITTED, _TRANSMITTED),
        (Quantity.SIGNAL, _SIGNAL),
        (
            Quantity.HOUSEKEEPING,
            r"time|epoch|second|dwell|\bring|temp|index|point|channel$|scan$|gap|angle|date|unnamed"
            r"|pressure|theta|pitch|slit|motor|position|preset|^(no?|id|row|h|k|l)$",
        ),
    )
]
_NOT_A_SUBJECT = re.compile(
    "|".join([_NORMALISED, _YIELD, _TRANSMITTED, _SIGNAL, *(m.pattern for m in MONITORS)])
    + r"|\b(raw|over|ln|log|total|electron|beam|current|counts?|au|gold|arb|units?|[aeuv]|[np]a)\b"
)
_SIGNS = (
    (re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])"), " "),  # MonoEnergy
    (re.compile(r"μ(?![a-zA-Z])"), "mu"),
    (re.compile(r"/"), " over "),
    (re.compile(r"(?<=\w)\+"), " plus "),
    (re.compile(r"(?<=\w)-(?!\w)"), " minus "),
)


@lru_cache(maxsize=4096)
def words_of(name: str) -> str:
    name = unicodedata.normalize("NFKC", name[:LONGEST_NAME])
    for sign, word in _SIGNS:
        name = sign.sub(word, name)
    return " ".join(re.findall(r"[^\W_]+", name.lower()))


@lru_cache(maxsize=4096)
def quantity_named(words: str) -> Quantity:
    """Never `ENERGY`: "TEY at 45 eV" is not one, so the values must decide."""
    return next((q for q, pattern in _PATTERNS if pattern.search(words)), Quantity.UNKNOWN)


def subject_of(words: str) -> str:
    """What is left of a name without the quantity and its units: usually the sample."""
    return " ".join(_NOT_A_SUBJECT.sub(" ", words).split())
