"""What stands beside the text: line numbers, paragraph numbers, labels, bullets, ruby and page references."""

import textwrap

import pytest
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont

import docparse
from tests.support.pdfs import CHINESE, HEIGHT, PARAGRAPHS, paragraph, pdf, write

JAPANESE = "HeiseiMin-W3"
pdfmetrics.registerFont(UnicodeCIDFont(JAPANESE))


def parsed(draw, **settings):
    return docparse.parse(pdf(draw, **settings), ocr="never")


def texts(document, kind):
    return [block.text for block in document.blocks if block.type == kind]


@pytest.mark.parametrize("step", [1, 5])
@pytest.mark.parametrize("x", [60, 500])
def test_line_numbers_leave_the_text(step, x):
    text = " ".join(PARAGRAPHS * 2)

    def draw(canvas):
        for number, line in enumerate(textwrap.wrap(text, 72), 1):
            write(canvas, line, 100, 100 + 16 * number)
            if number % step == 0:
                write(canvas, str(number), x, 100 + 16 * number, size=8)

    document = parsed(draw)
    assert document.markdown.split() == text.split()
    assert texts(document, "line_number")[0].split()[:3] == [str(step), str(2 * step), str(3 * step)]


@pytest.mark.parametrize(("pitch", "are_line_numbers"), [(12, True), (4, False)])
def test_a_scale_down_the_margin_leaves_the_text_however_little_stands_beside_it(pitch, are_line_numbers):
    def draw(canvas):
        for number in range(5, 60, 5):
            write(canvas, str(number), 40, 60 + pitch * number, size=8)
        for row in range(4):
            write(canvas, "A ladder according to the first claim.", 80, 120 + 60 * row)

    assert ("55" in " ".join(texts(parsed(draw), "line_number"))) == are_line_numbers


def test_the_numbers_of_a_list_s_rows_stay():
    def draw(canvas):
        for number in range(1, 13):
            write(canvas, str(number), 72, 100 + 16 * number)
            write(canvas, "Inspection of the eastern orchard and its cold store", 100, 100 + 16 * number)

    document = parsed(draw)
    assert not texts(document, "line_number") and "12" in document.markdown


def test_the_numbers_of_code_in_a_proportional_font_leave_the_text():
    code = ["x = read(name);", "figure('color');", "scatter(x, y);", "y = 2 * x;", "plot(x, y);"]

    def draw(canvas):
        top = paragraph(canvas, PARAGRAPHS[0])
        for number, line in enumerate(code, 1):
            write(canvas, str(number), 72, top + 14 * number, size=7)
            write(canvas, line, 92, top + 14 * number)

    assert texts(parsed(draw), "line_number") == ["1 2 3 4 5"]


def test_a_black_watermark_of_two_lines_leaves_the_text():
    def draw(canvas):
        paragraph(canvas, " ".join(PARAGRAPHS))
        for x, words in ((100, "Sample copy only"), (200, "Do not pass on")):
            canvas.saveState()
            canvas.translate(x, 150)
            canvas.rotate(45)
            canvas.setFont("Helvetica", 44)
            canvas.drawString(0, 0, words)
            canvas.restoreState()

    assert texts(parsed(draw), "watermark") == ["Sample copy only Do not pass on"]


def test_numbered_code_keeps_its_indentation():
    code = [
        "def total(loads):",
        "    result = 0",
        "    for load in loads:",
        "        result += load",
        "    return result",
    ]

    def draw(canvas):
        top = paragraph(canvas, PARAGRAPHS[0])
        for number, line in enumerate(code, 1):
            write(canvas, str(number), 72, top + 12 * number, size=6)
            write(canvas, line, 90, top + 12 * number, "Courier", 10)
        paragraph(canvas, PARAGRAPHS[1], top=top + 90)

    assert texts(parsed(draw), "code") == ["\n".join(code)]


def test_a_paragraph_number_stays_with_its_paragraph():
    def draw(canvas):
        for n, text in enumerate(PARAGRAPHS):
            paragraph(canvas, text, 120, 130 + 70 * n, columns=75)
        for n in range(3):
            write(canvas, str(41 + n), 60, 130 + 70 * n)

    assert [block.text for block in parsed(draw).blocks] == [f"{41 + n} {text}" for n, text in enumerate(PARAGRAPHS)]


def test_values_drawn_after_all_the_labels_stay_beside_them():
    fields = [("Grower:", "Anna Field"), ("Orchard:", "East Slope"), ("Variety:", "Russet")]

    def draw(canvas):
        paragraph(canvas, PARAGRAPHS[0])
        for column, x in enumerate((72, 200)):
            for n, field in enumerate(fields):
                write(canvas, field[column], x, 200 + 40 * n)

    words = parsed(draw).markdown.replace("|", " ").replace("---", " ").split()
    assert words[-8:] == " ".join(" ".join(field) for field in fields).split()


def test_ruby_does_not_split_the_sentence():
    lines = ["家庭から出るごみは、毎週火曜日の朝に集めます。電池は市役所の", "回収箱に入れてください。"]

    def draw(canvas):
        for n, (line, reading) in enumerate(zip(lines, ["かてい", "かいしゅうばこ"], strict=True)):
            write(canvas, reading, 72, 188 + 24 * n, JAPANESE, 6)
            write(canvas, line, 72, 200 + 24 * n, JAPANESE, 12)

    document = parsed(draw)
    assert document.markdown.strip() == "".join(lines)
    assert texts(document, "ruby") == ["かてい かいしゅうばこ"]


def test_contents_lose_their_leaders_and_keep_their_depth():
    entries = [("1 Orchards", 72, 3), ("1.1 Soil", 90, 4), ("1.2 Water", 90, 9), ("2 Prices", 72, 12)]

    def draw(canvas):
        write(canvas, "Contents", top=130, font="Helvetica-Bold", size=18)
        for n, (title, x, page) in enumerate(entries):
            write(canvas, f"{title} {'.' * 100} {page}", x, 170 + 16 * n)

    document = parsed(draw)
    assert len(texts(document, "contents_entry")) == 4
    wanted = ["# Contents", "- 1 Orchards … 3", "  - 1.1 Soil … 4", "  - 1.2 Water … 9", "- 2 Prices … 12"]
    assert document.markdown.rstrip().split("\n\n") == wanted


def test_cards_are_no_figures_and_their_drawn_bullets_make_lists():
    def draw(canvas):
        write(canvas, "Harvest", 40, 330, "Helvetica-Bold", 28)
        for x, crop in ((40, "Barley"), (380, "Wheat")):
            canvas.setFillGray(0.9)
            canvas.roundRect(x, 200, 300, 200, 10, stroke=0, fill=1)
            canvas.setFillGray(0)
            write(canvas, crop, x + 20, 425, "Helvetica-Bold", 20)
            for n, item in enumerate(["Yield up nine percent", "Two loads refused"]):
                canvas.circle(x + 25, HEIGHT - 455 - 26 * n, 2.5, stroke=0, fill=1)
                write(canvas, item, x + 40, 460 + 26 * n, size=16)

    card = "- Yield up nine percent\n\n- Two loads refused\n"
    assert parsed(draw, pagesize=(720, 520)).markdown == f"# Harvest\n\n## Barley\n\n{card}\n## Wheat\n\n{card}"


def test_lines_that_were_ended_on_purpose_keep_their_breaks():
    address = ["The Valley Growers' Cooperative Society", "12 Mill Lane", "Easton"]

    def draw(canvas):
        top = paragraph(canvas, PARAGRAPHS[0])
        for n, line in enumerate(address):
            write(canvas, line, top=top + 14.3 * n)

    first, *rest = parsed(draw).markdown.splitlines()
    assert first == PARAGRAPHS[0] and [line.strip() for line in rest if line] == address


def test_a_question_never_joins_the_answers_before_it():
    def draw(canvas):
        for n in range(6):
            write(canvas, f"{n + 1}．下列关于果园灌溉的说法中，哪一项是正确的", 72, 150 + 30 * n, CHINESE)
            write(canvas, "A．只在夜间灌溉    B．只在白天灌溉    C．全天灌溉", 72, 165 + 30 * n, CHINESE)

    starts = [(block.marker or block.text)[:2] for block in parsed(draw).blocks]
    assert [start for start in starts if start[0].isdigit()] == [f"{n}．" for n in range(1, 7)]


def test_statements_and_braces_are_code_in_any_font():
    code = ["int main()", "{", "report(total);", "return 0;", "}"]

    def draw(canvas):
        top = paragraph(canvas, PARAGRAPHS[0])
        for n, line in enumerate(code):
            write(canvas, line, 72 + 20 * line.endswith(";"), top + 14 * n)

    assert [line.strip() for line in "\n".join(texts(parsed(draw), "code")).splitlines()][-4:] == code[1:]


def test_a_footnote_under_the_first_column_does_not_part_a_paragraph():
    lines = textwrap.wrap(" ".join(PARAGRAPHS), 42)

    def draw(canvas):
        for n, line in enumerate(lines[:6]):
            write(canvas, line, 72, 100 + 14 * n)
        write(canvas, "1", 72, 193, size=6)
        paragraph(canvas, PARAGRAPHS[2], 77, 196, columns=50, size=9)
        for n, line in enumerate(lines[6:]):
            write(canvas, line, 320, 100 + 14 * n)

    body, note = parsed(draw).blocks
    assert (body.text, note.type) == (" ".join(PARAGRAPHS), "footnote")


@pytest.mark.parametrize("is_ruled", [False, True])
def test_the_serial_numbers_of_a_chinese_table_stay(is_ruled):
    def draw(canvas):
        for number in range(1, 13):
            write(canvas, str(number), 72, 100 + 18 * number, "Times-Roman")
            write(canvas, "关于东部果园灌溉设施改造及冷库建设的议案", 100, 100 + 18 * number, CHINESE)
            if is_ruled:
                canvas.line(66, HEIGHT - 105 - 18 * number, 400, HEIGHT - 105 - 18 * number)

    assert not texts(parsed(draw), "line_number")


def test_the_numbers_of_typed_rows_stay():
    def draw(canvas):
        for number, name in enumerate(["Russet", "Pippin", "Bramley", "Gala"], 1):
            write(canvas, str(number), 72, 100 + 14 * number)
            write(canvas, name, 100, 100 + 14 * number, "Courier")

    assert not texts(parsed(draw), "line_number")
