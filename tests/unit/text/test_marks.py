"""Forms, ticks, strikes and blanks: what is drawn beside the words changes what they say."""

import pytest
from pikepdf import Name
from PIL import Image, ImageDraw

import docparse
from docparse.model.document import Span
from docparse.render.inline import inline_markdown
from tests.support.reading import edited
from tests.support.showing import Document, write_over


def markdown(draw):
    document = Document()
    draw(document)
    return docparse.parse(document.data()).markdown.strip()


def tick(d, x, y, pen=1.5):
    d.stroke([(x + 1, y + 5), (x + 4, y + 1.5), (x + 9, y + 9)], pen)


def cross(d, x, y):
    d.stroke([(x + 1, y + 1), (x + 9, y + 9)], 1.2)
    d.stroke([(x + 1, y + 9), (x + 9, y + 1)], 1.2)


def pictured_tick(d, x, y):
    image = Image.new("RGB", (64, 64), "white")
    ImageDraw.Draw(image).line([(6, 34), (24, 56), (58, 8)], "green", 9)
    d.picture(image, (x, y, 10, 10))


def badge(d, x, y):
    d.canvas.setFillColorRGB(0, 0.6, 0.2)
    d.canvas.circle(x + 5, y + 5, 8, stroke=0, fill=1)
    d.canvas.setStrokeGray(1)
    tick(d, x, y)


def square(d, x, y):
    d.canvas.setLineWidth(0.7)
    d.canvas.rect(x, y, 10, 10)


def rounded(d, x, y):
    d.canvas.setLineWidth(0.7)
    d.canvas.roundRect(x - 1, y - 1, 12, 12, 2)


def ring(d, x, y):
    d.canvas.setLineWidth(0.7)
    d.canvas.circle(x + 5, y + 5, 5)


def character(d, x, y):
    d.canvas.setFont("ZapfDingbats", 13)
    d.canvas.drawString(x, y, "❏")


FILLINGS = {
    "tick": tick,
    "cross": cross,
    "typed": lambda d, x, y: d.write("X", x + 2, y + 2, size=9),
    "dot": lambda d, x, y: d.canvas.circle(x + 5, y + 5, 2.5, stroke=0, fill=1),
    "black": lambda d, x, y: d.fill((x, y, 10, 10)),
}
BOXES = [
    *((square, filling) for filling in FILLINGS),
    *((rounded, filling) for filling in ("tick", "cross", "typed")),
    (ring, "dot"),
    (character, "typed"),
    (character, "cross"),
]


@pytest.mark.parametrize(("box", "filling"), BOXES)
def test_a_drawn_box_says_whether_it_is_ticked(box, filling):
    def draw(d):
        d.write("Was the load accepted?", 72, 500)
        for x, label in ((200, "Yes"), (245, "No")):
            box(d, x, 499)
            d.write(label, x + 15, 500)
        FILLINGS[filling](d, 245, 499)

    assert " ".join(markdown(draw).replace("❏", "☐").split()) == "Was the load accepted? ☐ Yes ☒ No"


@pytest.mark.parametrize(("mark", "text"), [(tick, "✓"), (cross, "✗"), (pictured_tick, "✓"), (badge, "✓")])
def test_a_drawn_mark_stands_in_its_cell(mark, text):
    def draw(d):
        d.canvas.grid([72, 172, 272], [540, 515, 490, 465])
        for row, (left, right) in enumerate([("Risk", "Covered"), ("Fire", ""), ("Excess", "500")]):
            d.write(left, 76, 524 - 25 * row)
            d.write(right, 176, 524 - 25 * row)
        mark(d, 200, 497)

    assert f"| Fire | {text} |" in markdown(draw)


def test_bullets_and_the_end_of_a_proof_are_no_tick_boxes():
    def draw(d):
        for y in (500, 480):
            ring(d, 72, y - 1)
            d.write("and so the claim follows.", 90, y)
        square(d, 500, 479)

    assert not set(markdown(draw)) & set("☐☒")


@pytest.mark.parametrize("keeps_fields", [True, False])
def test_fields_stand_beside_their_labels(keeps_fields):
    document = Document()
    form = document.canvas.acroForm
    document.write("Holding name:", 72, 700)
    form.textfield(name="name", value="Mill Lane Farm", x=150, y=696, width=200, height=16, fontSize=11)
    for y, label, ticked in ((660, "I consent", True), (640, "I refuse", False)):
        document.write(label, 90, y)
        form.checkbox(name=label, checked=ticked, x=72, y=y - 2, size=12)
    for y, label in ((600, "Barley"), (580, "Oats")):
        document.write(label, 90, y)
        form.radio(name="crop", value=label, selected=label == "Oats", x=72, y=y - 2, size=12)
    document.write("Signed at the mill.", 72, 540)
    data = edited(document.data(), lambda file: keeps_fields or file.Root.__delitem__(Name.AcroForm))
    words = "Holding name: Mill Lane Farm ☒ I consent ☐ I refuse ☐ Barley ☒ Oats Signed at the mill."
    assert docparse.parse(data).markdown.split() == words.split()


@pytest.mark.parametrize("flags", ["multiline", ""])
def test_a_field_that_scrolls_gives_its_whole_value(flags):
    value = ("\n" if flags else " ").join(["Asthma since childhood", "Broken wrist in 2015", "Allergic to penicillin"])
    field = {"name": "notes", "value": value, "width": 140, "height": 18, "fontSize": 11, "fieldFlags": flags}
    assert markdown(lambda d: d.canvas.acroForm.textfield(x=72, y=500, **field)).split() == value.split()


def test_a_covered_field_is_not_written_out():
    def draw(d):
        d.write("Name:", 72, 505)
        d.canvas.acroForm.textfield(name="name", value="Kowalczyk " * 6, x=110, y=500, width=140, height=18)
        d.annotate("Square", (108, 498, 144, 22), "0 g 0 0 999 99 re f")

    assert "Kowal" not in markdown(draw)


def test_a_comment_is_in_the_json_alone():
    document = Document()
    document.write("The treasurer reported.", 72, 500)
    document.annotate("Text", (400, 500, 20, 20), Contents="He resigned")
    result = docparse.parse(document.data())
    assert (result.markdown, result.blocks[-1].type, result.blocks[-1].text) == (
        "The treasurer reported.\n",
        "comment",
        "He resigned",
    )


STRIKES = {
    "line": lambda d, x, y, width: d.stroke([(x, y + 6.5), (x + width, y + 6.5)], 0.6),
    "bar": lambda d, x, y, width: d.fill((x, y + 6.5, width, 0.6)),
    "annotation": lambda d, x, y, width: d.annotate(
        "StrikeOut", (x, y, width, 14), C=[1, 0, 0], QuadPoints=[x, y + 14, x + width, y + 14, x, y, x + width, y]
    ),
}


@pytest.mark.parametrize("strike", STRIKES)
def test_struck_words_are_marked(strike):
    def draw(d):
        write_over(d, "Pay within", "sixty (60)", "thirty days.", 500, lambda d, box: STRIKES[strike](d, *box[:3]))

    assert markdown(draw) == "Pay within ~~sixty (60)~~ thirty days."


def test_underlines_and_lines_that_run_on_strike_nothing():
    def draw(d):
        d.write("Pay within thirty days.", 72, 500)
        d.stroke([(72, 498.5), (120, 498.5)], 0.6)
        d.stroke([(20, 503), (500, 503)], 0.3)

    assert markdown(draw) == "Pay within thirty days."


def test_a_diagrams_line_that_ends_inside_one_of_several_labels_strikes_nothing():
    def draw(d):
        for x in (72, 132, 192):
            d.write("21.744", x, 500)
        d.stroke([(72, 503.5), (219, 503.5)], 0.3)

    assert "~~" not in markdown(draw)


def test_a_strike_that_tildes_cannot_mark_is_a_tag():
    assert inline_markdown([Span("期限"), Span("（六十）", struck=True), Span("天")]) == "期限<del>（六十）</del>天"


def test_a_drawn_blank_is_kept():
    def draw(d):
        d.write("The capital of Peru is", 72, 500)
        d.stroke([(178, 498.5), (240, 498.5)], 0.6)
        d.write("and it lies on the coast.", 244, 500)

    assert markdown(draw).replace("\\", "") == "The capital of Peru is ____ and it lies on the coast."


@pytest.mark.parametrize("module", [1.4, 2, 2.8])
def test_the_corner_of_a_qr_code_is_no_ticked_box(module):
    def draw(d):
        d.write("Scan to pay", 72, 500)
        corner = [(0, 0, 7, 1), (0, 6, 7, 1), (0, 0, 1, 7), (6, 0, 1, 7), (2, 2, 3, 3)]
        data = [(x, y, 1, 1) for x in range(21) for y in range(21) if max(x, y) > 7 and (x * y + x) % 3 == 0]
        for x, y, width, height in corner + data:
            d.fill((140 + x * module, 497 + y * module, width * module, height * module))

    assert markdown(draw).splitlines()[0] == "Scan to pay"
