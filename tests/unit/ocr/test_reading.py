"""From frames to characters, and from a draft to the final reading."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from docparse.recover.ocr.ctc import alphabet_of, decode, without_ideographs
from docparse.recover.ocr.image import similarity
from docparse.recover.ocr.lines import LineImage
from docparse.recover.ocr.look_alikes import as_figures_in_columns, settle_look_alikes
from docparse.recover.ocr.placement import place
from docparse.recover.ocr.proofreading import corrected, doubtful_spans, with_blind_spots_doubted
from docparse.recover.ocr.recognition import Reading
from docparse.recover.ocr.scripts import find_scripts

ENGLISH, FRENCH = "thesurveyteamwalked" * 40, "léquipeaétépartout" * 40
ALPHABET = alphabet_of("\n".join("abl,，三2"))
PITCH, HEIGHT = 10, 20


def reading(marked):
    """A character before a `?` is doubtful. Each character and space is as wide as the next."""
    text = marked.replace("?", "")
    sure = [0.7 if after == "?" else 1 for own, after in zip(marked, marked[1:] + " ", strict=False) if own != "?"]
    places = np.array([place for place, each in enumerate(text) if each != " "], np.intp)
    spaced = np.array([text[place - 1 : place] == " " for place in places], bool)
    return Reading(text.replace(" ", ""), np.float32((places + 0.5) * PITCH), np.float32(sure)[places], spaced)


def printed(text):
    """A line with one blob for each character."""
    inked = np.repeat([each != " " for each in text], PITCH) & (np.arange(PITCH * len(text)) % PITCH > 1)
    darkness = np.tile(np.float32(inked), (HEIGHT, 1))
    return LineImage(np.uint8(255 - 255 * darkness), darkness, 255, np.eye(3))


def spelled(read):
    return "".join(" " * int(space) + each for each, space in zip(read.text, read.spaced, strict=True))


def decoded(*frames, ideographs=True):
    """Each frame maps its three likeliest characters to their probabilities."""
    label = np.array([[ALPHABET.classes.index(each) for each in frame] for frame in frames])
    probability = np.float32([list(frame.values()) for frame in frames])
    if not ideographs:
        label, probability = without_ideographs(label, probability, ALPHABET)
    numbers, _, confidence = decode(label, probability, np.zeros(1, np.intp), ALPHABET)
    return "".join(ALPHABET.classes[number] for number in numbers), confidence.tolist()


def test_two_forms_of_one_character_are_no_doubt_but_two_characters_are():
    text, confidence = decoded({",": 0.5, "，": 0.5, "a": 0}, {"": 1, "a": 0, "b": 0}, {"a": 0.6, "b": 0.4, "l": 0})
    assert (text, confidence) == (",a", pytest.approx([1, 0.6]))


def test_a_character_that_was_nearly_read_casts_doubt_on_its_neighbour():
    assert decoded({"a": 1, "b": 0, "l": 0}, {"": 0.6, "l": 0.4, "b": 0}) == ("a", pytest.approx([0.6]))


def test_without_ideographs_the_next_choice_is_taken_and_doubted():
    text, (confidence,) = decoded({"三": 0.9, "2": 0.1, "a": 0}, ideographs=False)
    assert text == "2" and confidence < 0.7


def test_only_the_words_around_a_doubt_are_read_again():
    text = "the survey team walked every row of the eastern orchard"
    assert doubtful_spans(printed(text), reading(text)) == []
    ((left, right),) = doubtful_spans(printed(text), reading(text.replace("every", "evc?ry")))
    assert text[left // PITCH + 1 : right // PITCH] in ("every", "every row", "walked every", "walked every row")


def test_a_word_with_more_blobs_than_letters_is_read_again():
    text = "the survey team walked all rows of the eastern orchard"
    draft = reading(text)
    lost = draft.text.index("all") + 2
    draft.confidence[lost - 1] = 0.95
    ((left, right),) = doubtful_spans(printed(text), draft[np.delete(np.arange(len(draft.text)), lost)])
    assert left < PITCH * text.index("all") and PITCH * text.index(" rows") < right < PITCH * len(text)


def test_the_last_letter_of_a_doubted_word_can_be_corrected():
    text = "as the longest distance from the middle of the eastern orchard"
    line, draft = printed(text), reading(text.replace("from", "f?ron"))
    (span,) = doubtful_spans(line, draft)
    assert spelled(corrected(draft, reading(text).within(*span), span, line.width)) == text


@pytest.mark.parametrize(("confidence", "is_read_again"), [(1.0, False), (0.95, True)])
def test_a_word_that_english_lacks_is_read_again_unless_the_draft_is_certain(confidence, is_read_again):
    text = "the survey team ran kubectl in the eastern orchard"
    draft = reading(text)
    draft.confidence[draft.text.index("kubectl")] = confidence
    assert bool(doubtful_spans(printed(text), draft)) == is_read_again


@pytest.mark.parametrize(
    ("text", "is_read_again"),
    [("10,061", False), ("0.061", False), ("0,061", True), ("175,2", True), ("Table", False), ("Corum", True)],
)
def test_odd_commas_and_names_are_not_left_to_the_latin_model(text, is_read_again):
    assert bool(doubtful_spans(printed(text), with_blind_spots_doubted(reading(text)))) == is_read_again


def test_the_latin_model_writes_a_dash_only_after_a_space():
    assert spelled(with_blind_spots_doubted(reading("5–Mile – out"))) == "5-Mile – out"


def test_a_second_reading_does_not_run_words_together():
    assert spelled(corrected(reading("in whic?h this"), reading("in whichthis"), (0, 130), 130)) == "in which this"


def test_a_second_reading_does_not_turn_a_word_into_none():
    assert spelled(corrected(reading("and tic?k the"), reading("and tiek the"), (0, 120), 120)) == "and tick the"


def test_a_broken_m_is_put_together():
    texts = ["the survey team walked every row"] * 8 + ["a colui?nn frorn? a modern? barn?"]
    settled = settle_look_alikes([printed(text) for text in texts], list(map(reading, texts)), False)
    assert spelled(settled[-1]) == "a column from a modern barn"


def test_a_second_reading_replaces_what_was_doubted_and_lowers_its_confidence():
    result = corrected(reading("of the c?ast orchard"), reading("       east"), (65, 115), 190)
    assert spelled(result) == "of the east orchard"
    assert np.flatnonzero(result.confidence < 1).tolist() == [result.text.index("east")]


@given(st.text("ab ", max_size=20), st.text("ab ", max_size=12), st.integers(0, 100), st.integers(1, 100))
def test_a_correction_leaves_the_rest_of_the_line_alone(first, second, left, width):
    draft = reading(first)
    result = corrected(draft, reading(second).shifted(left), (left, left + width), 300)
    assert result.text.startswith(draft[: int((draft.x < left).sum())].text)
    assert result.text.endswith(draft[int((draft.x < left + width).sum()) :].text)
    assert len(result.text) == len(result.x) == len(result.spaced) and (np.diff(result.x) >= 0).all()


@pytest.mark.parametrize(
    ("rest", "seen", "kept"), [(ENGLISH, "pipé?", "pipe"), (ENGLISH, "Clémence", "Clémence"), (FRENCH, "pipé?", "pipé")]
)
def test_a_doubtful_accent_is_read_in_the_light_of_the_page(rest, seen, kept):
    assert settle_look_alikes([printed(rest), printed(kept)], [reading(rest), reading(seen)], False)[1].text == kept


@given(
    st.lists(st.tuples(st.text("ab1. 一", min_size=1, max_size=12), st.text("x ", min_size=1, max_size=12)), min_size=1)
)
def test_every_character_gets_ink_within_its_own_line(pairs):
    read = [(printed(ink), reading(text)) for text, ink in pairs if text.strip()] or [(printed("a"), reading("a"))]
    characters = place(read)
    widths = np.array([line.width for line, _ in read])[characters.line]
    assert characters.text == "".join(own.text for _, own in read)
    assert (characters.ink[:, 0] >= 0).all() and (characters.ink[:, 2] <= widths + 1).all()
    assert (characters.ink[:, 2] > characters.ink[:, 0]).all() and not characters.spaced[characters.starts].any()


def test_a_doubtful_letter_gives_way_to_the_one_that_makes_a_word():
    texts = ["the survey team walked every row"] * 8 + ["she desc?ribes the aspee?t", "she deseribes Hee?t"]
    settled = settle_look_alikes([printed(text) for text in texts], list(map(reading, texts)), False)
    assert [spelled(each) for each in settled[-2:]] == ["she describes the aspect", "she deseribes Heet"]


def test_a_look_alike_in_a_column_of_numbers_is_a_digit_but_its_heading_is_not():
    cells = ["Q1", "12", "7", "O", "31", "l4", "8", "90", "none"]
    read = [(replace(printed(text), to_image=similarity(0, 30 * row)), reading(text)) for row, text in enumerate(cells)]
    assert [own.text for _, own in as_figures_in_columns(read)] == ["Q1", "12", "7", "0", "31", "14", "8", "90", "none"]


def test_a_capitalised_word_with_m_for_rn_is_read_again():
    text = "the survey team read the Joumal of the eastern orchard"
    ((left, right),) = doubtful_spans(printed(text), reading(text))
    assert "Joumal" in text[left // PITCH : right // PITCH]


@pytest.mark.parametrize(("after", "expected"), [("S", "Flynn S"), ("N", "Flyn N")])
def test_a_doubled_letter_is_restored_at_a_cut_unless_it_may_be_the_next_word_s(after, expected):
    assert spelled(corrected(reading(f"Flyn  {after}"), reading("Flynn"), (0, 55), 200)) == expected


@pytest.mark.parametrize(("text", "is_raised"), [("Flows”", False), ("Flowsy", False), ("Flow2”", True)])
def test_a_letter_that_was_given_a_neighbour_s_high_ink_is_no_superscript(text, is_raised):
    line = printed(text)
    line.darkness[:6, : 4 * PITCH] = line.darkness[8:, 4 * PITCH :] = 0
    if text[-1] == "y":
        line.darkness[:, 5 * PITCH + 2 :] = (np.arange(HEIGHT) > 13)[:, None]
    size = np.full(len(text), HEIGHT, np.float32)
    assert find_scripts(place([(line, reading(text))]), size, size)[0][4] == is_raised


def settled(marked, ideographic=False):
    """On a page of English."""
    texts = ["the survey team walked every row"] * 8 + [marked]
    lines = [printed(text.replace("?", "")) for text in texts]
    return spelled(settle_look_alikes(lines, list(map(reading, texts)), ideographic)[-1])


@pytest.mark.parametrize(
    ("seen", "expected"),
    [
        ("A1?1 buyers", "All buyers"),
        ("cell A11 of col1", "cell A11 of col1"),
        ("the sy11able", "the syllable"),
        ("1?BM at M.1?.T.", "IBM at M.I.T."),
        ("1?KB or 1BM", "1KB or 1BM"),
        ("line 9o? of O?6880", "line 90 of 06880"),
        ("code Ø1", "code 01"),
        ("Tayi?or Road", "Taylor Road"),
        ("eight bi ts in a row", "eight bits in a row"),
        ("the rest。", "the rest."),
    ],
)
def test_the_rest_of_a_word_tells_look_alikes_apart(seen, expected):
    assert settled(seen) == expected


@pytest.mark.parametrize(("seen", "expected"), [("请输人密码", "请输入密码"), ("运输人负责", "运输人负责")])
def test_the_word_tells_entering_from_person(seen, expected):
    assert settled(seen, ideographic=True) == expected


def test_a_second_reading_does_not_drop_a_dash():
    assert corrected(reading("7408—?2005"), reading("7408 2005"), (0, 90), 90).text == "7408—2005"


def test_a_scrap_of_a_rule_is_no_digit_in_a_column_of_numbers():
    cells = ["12", "7", "31", "O!", "8", "90", "4"]
    read = [(replace(printed(text), to_image=similarity(0, 30 * row)), reading(text)) for row, text in enumerate(cells)]
    assert as_figures_in_columns(read)[3][1].text == "0"


@pytest.mark.parametrize(
    ("seen", "expected"),
    [
        ("MSCI and MSCl?", "MSCI and MSCI"),
        ("MSCI and MSCl", "MSCI and MSCl"),
        ("at 11 we'l?l? go", "at 11 we'll go"),
        ("AI and Al? alloys", "AI and Al alloys"),
        ("lron or I?ron", "lron or Iron"),
        ("a Fu1?1?GC pause", "a FullGC pause"),
        ("a Fu11GC pause", "a Fu11GC pause"),
    ],
)
def test_a_doubtful_name_is_spelled_as_the_page_or_its_parts_have_it(seen, expected):
    assert settled(seen) == expected


@pytest.mark.parametrize(
    ("seen", "expected"),
    [
        ("the procs?dure", "the procedure"),
        ("Trailwood and TRAILH?OOD", "Trailwood and TRAILWOOD"),
        ("Trailwood and Trailhood", "Trailwood and Trailhood"),
        ("Larson and Larse?n", "Larson and Larsen"),
        ("Mr Meib?er", "Mr Meiber"),
    ],
)
def test_one_doubtful_letter_gives_way_to_the_page_or_to_english(seen, expected):
    assert settled(seen) == expected
