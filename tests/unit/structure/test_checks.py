"""What holds even when the model is wrong."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from docparse.inference.models.layout import FEATURES, PADDED_SIZES, SLOTS
from docparse.model.geometry import as_boxes
from docparse.model.glyphs import Flag, Glyphs
from docparse.model.page import PageContent
from docparse.structure.graph import build_graph
from docparse.structure.labels import Label
from docparse.structure.linking import link_nodes
from docparse.structure.predict import predict
from docparse.text.segments import find_segments
from tests.support.pdfs import HEIGHT, PARAGRAPHS, TITLE, article, paragraph, write
from tests.unit.structure.pages import Stubborn, content_of, described, photograph, read, regions_of, shipped, squeezed

PROSE = squeezed("".join(PARAGRAPHS))


def test_prose_on_a_picture_does_not_vanish_into_a_figure():
    def draw(canvas):
        photograph(canvas, 60, 100, 490, 400)
        paragraph(canvas, " ".join(PARAGRAPHS), top=200)

    assert sorted(read(draw, Stubborn(Label.FIGURE, odds=8))) == [("figure", ""), ("paragraph", PROSE)]


def test_prose_is_not_drawn_into_a_figure_by_way_of_its_short_last_line():
    def draw(canvas):
        top = paragraph(canvas, " ".join(PARAGRAPHS))
        write(canvas, "So:", top=top - 11)
        photograph(canvas, 60, top, 490, 400)

    assert ("paragraph", PROSE) in read(draw, Stubborn(Label.FIGURE, odds=8))


def test_text_with_no_art_is_no_figure():
    assert read(lambda canvas: write(canvas, "Yield"), Stubborn(Label.FIGURE, odds=8)) == [("paragraph", "Yield")]


def test_the_middle_of_the_page_is_not_furniture():
    def draw(canvas):
        write(canvas, "Top", top=40)
        write(canvas, "Middle", top=400)

    assert read(draw, Stubborn(Label.FURNITURE, odds=-8)) == [("header", "Top"), ("paragraph", "Middle")]


def test_a_doubted_line_is_furniture_at_the_edge_and_body_further_in():
    class Unsure:
        def run(self, model, requests):
            nodes = requests[0]["features"].shape[1]
            logits = np.full((1, nodes, len(Label)), -9, np.float32)
            logits[..., Label.PARAGRAPH], logits[0, :2, Label.FURNITURE] = 0, (0, 1.5)
            return [{"labels": logits, "links": np.full((1, nodes, SLOTS), -8, np.float32)}]

    def draw(canvas):
        for text, top in (("Edge", 40), ("Title", 140), ("Middle", 400)):
            write(canvas, text, top=top)

    assert read(draw, Unsure()) == [("header", "Edge"), ("paragraph", "Title"), ("paragraph", "Middle")]


def test_the_only_words_of_a_page_are_not_furniture():
    def draw(canvas):
        write(canvas, "The harvest rose by nine percent", top=120)
        write(canvas, "7", top=760)

    regions = read(draw, Stubborn(Label.FURNITURE, odds=-8))
    assert regions == [("paragraph", "Theharvestrosebyninepercent"), ("page_number", "7")]


def test_a_caption_at_the_top_of_the_page_is_not_furniture():
    def draw(canvas):
        write(canvas, "Survey", top=30)
        write(canvas, "Table 3 (continued)", top=60)

    assert read(draw, Stubborn(Label.FURNITURE, odds=-8)) == [("header", "Survey"), ("caption", "Table3(continued)")]


def test_a_number_above_a_heading_joins_it():
    def draw(canvas):
        write(canvas, "III.", top=200, size=30)
        write(canvas, "Water", top=250, size=30)
        write(canvas, "Wells", top=300, size=20)

    assert read(draw, Stubborn(Label.HEADING, odds=-8)) == [("heading", "III.Water"), ("heading", "Wells")]


def test_a_formula_set_as_a_small_picture_is_kept():
    def draw(canvas):
        top = paragraph(canvas, PARAGRAPHS[0])
        photograph(canvas, 200, top - 8, 120, 11)
        paragraph(canvas, PARAGRAPHS[1], top=top + 24)

    assert ("figure", "") in read(draw, Stubborn(Label.DECORATION, odds=8))


def test_a_long_passage_is_no_heading():
    regions = read(lambda canvas: paragraph(canvas, " ".join(PARAGRAPHS)), Stubborn(Label.HEADING, odds=8))
    assert regions == [("paragraph", PROSE)]


def test_a_large_picture_is_kept_and_a_logo_is_not():
    def draw(canvas):
        photograph(canvas, 60, 20, 40, 30)
        photograph(canvas, 100, 200, 300, 200)

    (region,) = regions_of(content_of(draw), Stubborn(Label.DECORATION, odds=-8))
    assert (region.type, region.box) == ("figure", (100, 200, 400, 400))


def test_tiles_make_one_picture_and_overlapping_photographs_stay_two():
    def draw(canvas):
        for n in range(4):
            photograph(canvas, 60, 60 + 50 * n, 200, 50)
        photograph(canvas, 300, 300, 250, 200)
        photograph(canvas, 100, 480, 250, 200)

    boxes = {region.box for region in regions_of(content_of(draw), Stubborn(Label.DECORATION, odds=-8))}
    assert boxes == {(60, 60, 260, 260), (300, 300, 550, 500), (100, 480, 350, 680)}


def test_a_sideways_credit_is_a_caption():
    def draw(canvas):
        photograph(canvas, 100, 200, 300, 200)
        paragraph(canvas, PARAGRAPHS[0], top=450)
        canvas.rotate(90)
        canvas.setFont("Helvetica", 7)
        canvas.drawString(400, -408, "Courtesy of the grower")

    assert read(draw, Stubborn(Label.DECORATION, odds=-8))[:2] == [("figure", ""), ("caption", "Courtesyofthegrower")]


def test_tags_make_a_heading_unless_they_hold_a_paragraph():
    content, engine = content_of(article()), Stubborn(Label.PARAGRAPH, odds=8)
    title, rest = (60, 105, 550, 140), (60, 150, 550, 400)
    tagged = replace(content, tagged_headings=((title, 1), (rest, 2)))
    assert described(content, engine) == [("paragraph", squeezed(TITLE) + PROSE)]
    assert described(tagged, engine) == [("heading", squeezed(TITLE)), ("paragraph", PROSE)]


def test_one_doubtful_link_does_not_join_two_blocks():
    neighbours, odds = np.repeat(np.arange(4)[:, None], SLOTS, axis=1), np.zeros((4, SLOTS), np.float32)
    neighbours[:, :2] = [[1, 2], [0, 3], [3, 2], [2, 3]]
    odds[:, :2] = [[3, 1], [3, -3], [3, 0], [3, 0]]
    assert link_nodes(neighbours, odds).tolist() == [0, 0, 1, 1]
    odds[1, 1] = -0.5
    assert link_nodes(neighbours, odds).tolist() == [0, 0, 0, 0]


def test_padding_does_not_change_the_answers():
    content = content_of(article())
    graph = build_graph(content, find_segments(content))
    assert graph.features.shape[1] == FEATURES
    assert len(graph.box) < PADDED_SIZES[0]
    request = {"features": graph.features[None], "neighbours": graph.neighbours[None].astype(np.int32)}
    (unpadded,) = shipped().run("layout", [request])
    np.testing.assert_allclose(predict(graph, shipped()).links, unpadded["links"][0], atol=1e-3)


def scattered(rng, count, longest):
    corners = rng.uniform(-20, 620, (count, 2))
    return as_boxes(
        np.hstack([corners, corners + rng.choice([0, 1, 1, 1], (count, 2)) * rng.uniform(0, longest, (count, 2))])
    )


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.text(max_size=400), st.integers(0, 400), st.integers(0, 2**32), st.sampled_from([None, *Label]))
def test_every_glyph_is_in_one_region_whatever_the_page(text, shapes, seed, label):
    rng = np.random.default_rng(seed)
    text = text * int(rng.choice([1, 30]))
    glyphs = Glyphs.of(text, scattered(rng, len(text), 14), turn=rng.integers(0, rng.choice([1, 2, 4]), len(text)))
    art = [scattered(rng, rng.integers(shapes + 1), longest) for longest in (200, 80, 30, 300)]
    engine = None if label is None else Stubborn(label, odds=rng.normal(0, 4))
    regions = regions_of(PageContent(612, 792, glyphs, None, *art), engine)
    assert sorted(row for region in regions for row in region.glyphs) == list(range(len(text)))
    assert all(0 < region.confidence <= 1 and np.isfinite(region.box).all() for region in regions)
    assert all((np.diff(region.glyphs) > 0).all() for region in regions)


def _types_at_foot(lines, odds=-8):
    def draw(canvas):
        write(canvas, TITLE)
        for row, line in enumerate(lines):
            write(canvas, line, top=HEIGHT - 90 + 10 * row, size=8)

    return [kind for kind, text in read(draw, Stubborn(Label.PARAGRAPH, odds)) if text != squeezed(TITLE)]


def test_a_publishers_lines_at_the_foot_are_footers():
    lines = ["1234-5678/$ - see front matter © 2011 Orchard Press", "doi:10.1000/orchard.2011.7"]
    assert _types_at_foot(lines) == ["footer", "footer"]


def test_a_lone_doi_and_a_copyright_line_within_a_paragraph_stay():
    assert _types_at_foot(["doi:10.1000/orchard.2011.7"]) == ["paragraph"]
    assert "footer" not in _types_at_foot(["The map is reproduced by leave, and is", "© 2011 Orchard Press."], odds=8)


def test_no_paragraph_goes_on_across_a_gutter_or_a_blank_band():
    def draw(canvas):
        for x, top in ((72, 100), (72, 300), (330, 100)):
            paragraph(canvas, PARAGRAPHS[0], x, top, columns=42)

    assert read(draw, Stubborn(Label.PARAGRAPH, 9)) == [("paragraph", squeezed(PARAGRAPHS[0]))] * 3


def test_a_short_line_at_the_margin_parts_two_displays():
    class Joining:
        def run(self, model, requests):
            neighbours = requests[0]["neighbours"]
            logits, links = np.zeros((*neighbours.shape[:2], len(Label))), np.full(neighbours.shape, -8.0)
            logits[0, ::2, Label.FORMULA] = logits[0, 1::2, Label.PARAGRAPH] = 10
            links[0, ::2][np.isin(neighbours[0, ::2], (0, 2))] = 8
            return [{"labels": logits.astype(np.float32), "links": links.astype(np.float32)}]

    def draw(canvas):
        write(canvas, "a + b = c", 200, 300)
        write(canvas, "But", 72, 315)
        write(canvas, "c - d = e", 200, 330)

    assert read(draw, Joining()) == [("formula", "a+b=c"), ("paragraph", "But"), ("formula", "c-d=e")]


def test_a_wide_picture_within_a_line_is_kept_and_an_icon_is_not():
    def draw(canvas, width):
        top = paragraph(canvas, PARAGRAPHS[0], top=300)
        write(canvas, "Then press", top=top)
        photograph(canvas, 130, top - 10, width, 12)
        write(canvas, "to go on.", 134 + width, top)

    assert ("figure", "") in read(lambda canvas: draw(canvas, 60), Stubborn(Label.DECORATION, odds=8))
    assert ("figure", "") not in read(lambda canvas: draw(canvas, 12), Stubborn(Label.DECORATION, odds=8))


def test_a_note_in_the_margin_is_no_part_of_the_paragraph_beside_it():
    def draw(canvas):
        paragraph(canvas, "Frost came late this year", 40, 300, columns=12, size=8)
        paragraph(canvas, PARAGRAPHS[0], 130, 300, columns=70)

    texts = [text for _, text in read(draw, Stubborn(Label.PARAGRAPH, 9))]
    assert texts == ["Frostcamelatethisyear", squeezed(PARAGRAPHS[0])]


def test_the_lines_of_a_card_are_one_block_and_no_figure():
    parties = {60: ("Provider", "John White", "79 Stonybrook St."), 310: ("Purchaser", "Will Black", "8648 Acacia Rd.")}

    def draw(canvas):
        for left, lines in parties.items():
            canvas.roundRect(left, HEIGHT - 240, 240, 150, 6)
            for row, line in enumerate(lines):
                write(canvas, line, left + 10, 110 + 16 * row)

    text = [each for each in read(draw, Stubborn(Label.FIGURE, odds=8)) if each[1]]
    assert text == [("paragraph", squeezed("".join(lines))) for lines in parties.values()]


def test_a_list_of_fields_on_a_picture_keeps_its_values_out_of_the_figure():
    fields = ("Input:", "12 V"), ("Size:", "42 mm"), ("Weight:", "13 g")

    def draw(canvas):
        photograph(canvas, 60, 100, 400, 300)
        write(canvas, "M1", 380, 380)
        for row, (label, value) in enumerate(fields):
            write(canvas, label, 70, 130 + 15 * row)
            write(canvas, value, 130, 130 + 15 * row)

    assert [text for kind, text in read(draw, Stubborn(Label.FIGURE, odds=8)) if kind == "figure"] == ["M1"]


def test_a_scanned_drawing_with_words_on_it_is_no_card():
    def draw(canvas):
        for row, label in enumerate(("Northern 25%", "Southern 40%", "Eastern 35%")):
            write(canvas, label, 100 + 60 * row, 150 + 50 * row)

    content = content_of(draw)
    glyphs = content.glyphs.flagged(slice(None), Flag.OCR)
    scan = replace(content, glyphs=glyphs, drawings=as_boxes([(60, 100, 400, 320)]))
    assert {kind for kind, _ in described(scan, Stubborn(Label.FIGURE, odds=8))} == {"figure"}


def test_names_under_a_scanned_signature_are_no_figure():
    content = content_of(lambda canvas: write(canvas, "Joel Case", x=100, top=440))
    glyphs = content.glyphs.flagged(slice(None), Flag.OCR)
    signed, charted = (replace(content, glyphs=glyphs, drawings=as_boxes([(90, top, 200, 420)])) for top in (395, 250))
    assert ("paragraph", "JoelCase") in described(signed, Stubborn(Label.FIGURE, odds=8))
    assert described(charted, Stubborn(Label.FIGURE, odds=8)) == [("figure", "JoelCase")]
