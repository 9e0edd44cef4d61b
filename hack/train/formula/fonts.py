"""The preambles that give the samples their typefaces."""

_CM = r"\usepackage{amssymb}"
_T1 = r"\usepackage[T1]{fontenc}"


def _as_a_word_processor(family: str, base: str, options: str = "") -> str:
    """Letters and digits from the text face, as Word and MathType set them."""
    return rf"{_T1}{base}\renewcommand\rmdefault{{{family}}}\usepackage[italic,defaultmathsizes{options}]{{mathastext}}"


def _newtx(text: str, options: str) -> str:
    return rf"{_T1}\usepackage{{{text}}}\usepackage[{options}]{{newtxmath}}"


FONTS = (
    *[_CM] * 4,
    r"\usepackage{amssymb,lmodern}",
    r"\usepackage{amssymb,mlmodern}",
    r"\usepackage{amssymb,times}",
    r"\usepackage{amssymb,txfonts}",
    r"\usepackage{amssymb,pxfonts}",
    r"\usepackage{amssymb,mathptmx}",
    r"\usepackage{amssymb,mathpazo}",
    r"\usepackage{kpfonts}",
    r"\usepackage[light]{kpfonts}",
    r"\usepackage[charter]{mathdesign}",
    r"\usepackage[utopia,greekuppercase=italicized]{mathdesign}",
    r"\usepackage{amssymb,palatino,eulervm}",
    r"\usepackage{amssymb,libertine,libertinust1math}",
    r"\usepackage{stix}",
    r"\usepackage{stix2}",
    r"\usepackage[upint]{stix2}",
    r"\usepackage{amssymb,fourier}",
    r"\usepackage{amssymb,fouriernc}",
    r"\usepackage{newpxtext,newpxmath}",
    r"\usepackage{amssymb,arev}",
    r"\usepackage{amssymb,helvet,sfmath}\renewcommand\familydefault{\sfdefault}",
    _newtx("times", "varg,varvw"),
    _newtx("times", "upint,slantedGreek"),
    _newtx("XCharter", "charter,vvarbb"),
    _newtx("ebgaramond", "ebgaramond"),
    _newtx("cochineal", "cochineal"),
    _newtx("tgschola", "nc,upint"),
    _as_a_word_processor("ptm", r"\usepackage{amssymb,mathptmx}"),
    _as_a_word_processor("ptm", r"\usepackage{amssymb,txfonts}", ",symbolgreek"),
    _as_a_word_processor("ptm", r"\usepackage[upint]{stix}", ",symbolgreek"),
    _as_a_word_processor("Caladea-TLF", r"\usepackage{stix2}"),
    _as_a_word_processor("Caladea-TLF", r"\usepackage[charter]{mathdesign}"),
    _as_a_word_processor("pbk", r"\usepackage{amssymb,fourier}"),
    _as_a_word_processor("OldStandard-TLF", _CM),
)
UNSEEN_FONTS = (
    _newtx("Baskervaldx", "baskervaldx"),
    _as_a_word_processor("PTSerif-TLF", r"\usepackage{amssymb,pxfonts}"),
    rf"{_T1}\usepackage{{amssymb}}\usepackage[math]{{iwona}}",
    _newtx("erewhon", "erewhon"),
)
"""Kept for validation."""
