"""What people call their columns. Patterns match lower-case words, with punctuation as spaces."""

import re

READ_BACK = re.compile(r"read|actual|enc|rbv|feedback|calib")
SET_POINT = re.compile(r"set|request|target|nominal|epu|undul|\bid\b")
I0 = re.compile(r"\b(i ?0\w*|io|i ?zero|monitor|incident)\b")
# Best first. They count unless they show a Cu edge, as "Cu mesh" would.
MAYBE_I0 = tuple(map(re.compile, (r"\b(mon|(au)?mesh)\b", r"\bic ?0\b", r"\bmirror current\b")))
SECOND_CHAMBER = re.compile(r"\bic ?1\b")  # before the sample at some beamlines, behind at others
NORMALISED = re.compile(r"^(x?mu|mu ?(trans|fluor|e)|od|absor\w+)\b|\bnorm|^flat$")
REFERENCE = re.compile(r"ref(er\w*)?\b")
SIGNAL = re.compile(
    r"intens|^counts?\b|^cps\b|signal|\b(i?[tpa][ef]y|fy|ipfy|i ?(fluor?|f|t|trans|1|s)|eels|xas)\b"
    r"|fluor|transm|drain|yield|sample current"
)
TRANSMITTED = re.compile(r"\bi ?(t|1|trans)\b|trans|diode")
DERIVED = re.compile(
    r"\b(err\w*|sigma|stde?v\w*|uncert\w*|variance|deriv\w*)\b"
    r"|^((counts|intensity|signal|mu|y) )?(std|sd)( dev\w*)?$"
    r"|^([nf]?bkg|bg|[nf]?der|n?sec|chie?|fit|background( counts| fit)?|(pre|post) edge)$"
    r"|^(i|mu|norm)refer$"
)
HOUSEKEEPING = re.compile(
    r"time|epoch|second|dwell|ring|temp|index|point|channel$|scan$|gap|angle|date|unnamed"
    r"|^(no?|id|row|h|k|l)$"
)
RATIO = re.compile(r"(?i)/\s*(i_?[0o]|izero)\b")  # matched against the name as written


def words_of(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", name.lower()))
