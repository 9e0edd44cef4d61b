"""A title that is pasted as a picture."""

from msgspec.structs import replace

from docparse.recover.lettering import Print


def test_one_long_line_that_fills_its_picture_is_text_and_a_short_one_is_a_logo():
    title = Print(length=22.6, share=0.975, density=0.9, in_prose=0.98, in_table=1.0, rows=1, rule_tops=1)
    assert title.is_text
    assert not replace(title, length=8.0).is_text
