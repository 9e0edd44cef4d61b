"""What the codes of TeX's math fonts stand for."""

from string import ascii_uppercase, digits

SYMBOL_FONT = (
    f"−⋅×*÷⋄±∓⊕⊖⊗⊘⊙◯∘•≍≡⊆⊇≤≥⪯⪰∼≈⊂⊃≪≫≺≻←→↑↓↔↗↘≃⇐⇒⇑⇓⇔↖↙∝′∞∈∋△▽  ∀∃¬∅ℜℑ⊤⊥ℵ{ascii_uppercase}"
    "∪∩⊎∧∨⊢⊣⌊⌋⌈⌉{}⟨⟩|‖↕⇕∖≀√⨿∇∫⊔⊓⊑⊒§†‡¶♣♢♡♠"
)
"""By code. The two blanks are strokes that are only ever part of another symbol."""
COPIED_LETTERS, COPIED_SYMBOLS = r"AdvP4C4E51|BG-Maths-Italic", r"AdvP4C4E74|AdvP40271B|AdvMathSymb|BG-Maths-Symbol"
"""The names of the copies that many journals are set in. They keep TeX's printable codes, and renumber the others."""


def by_code(*runs: tuple[int, str]) -> dict[int, str]:
    """From runs of characters, each with its first code. A space skips a code."""
    return {code: character for start, run in runs for code, character in enumerate(run, start) if character != " "}


CAPITAL_GREEK = "ΓΔΘΛΞΠΣΥΦΨΩ"
ROMAN_FONT = by_code(
    (0, CAPITAL_GREEK), (16, "ıȷ`´ˇ˘¯˚"), (33, "! #$%&'()*+,-./" + digits + ":; = ?"), (94, "ˆ˙"), (126, "˜¨")
)
"""The codes of a text font that formulas use."""
