"""Rows, columns and spans."""

import pytest

from tests.support.pdfs import HEIGHT, write
from tests.unit.tables.sketches import parse, sketch, table, tables_in


def test_missing_rules_in_a_grid_are_spans():
    assert table("""
        +========+===============+
        | Site   | Yield         |
        |        +=======+=======+
        |        | Early | Late  |
        +========+=======+=======+
        | North  | 12    | 15    |
        |        +=======+=======+
        |        | 9     |       |
        +========+=======+=======+
        | Not surveyed           |
        +========================+
    """) == ["Site v2|Yield >2", "Early|Late", "North v2|12|15", "9|", "Not surveyed >3"]


def test_lines_in_a_ruled_row_are_one_cell():
    assert table("""
        +=========+==============+
        | Task    | Owner        |
        +=========+==============+
        | Prune   | Field team   |
        | Spray   | Contractor   |
        +=========+==============+
        | Pick    | Everyone     |
        +=========+==============+
        | Pack    | Shed team    |
        +=========+==============+
    """) == ["Task|Owner", "Prune Spray|Field team Contractor", "Pick|Everyone", "Pack|Shed team"]


def test_figures_under_figures_are_rows_even_between_rules():
    assert table("""
        +=======+=========+======+======+
        | Site  | Measure | Wet  | Dry  |
        +=======+=========+======+======+
        | North | Count   | 93   | 77   |
        |       | Share   | 18%  | 15%  |
        +=======+=========+======+======+
        | South | Count   | 20   | 56   |
        |       | Share   | 4%   | 12%  |
        +=======+=========+======+======+
    """)[1:3] == ["North v2|Count|93|77", "Share|18%|15%"]


def test_short_rules_give_headings_their_columns():
    assert table("""
        ========================================
                 Orchard                 Shed
                 =====================   =======
        Crop     Trees   Rows    Acres   Bins
        ========================================
        Apple    120     8       3.5     41
        Pear     64      4       1.9     17
        ========================================
    """)[:3] == ["Crop v2|Orchard >3|Shed", "Trees|Rows|Acres|Bins", "Apple|120|8|3.5|41"]


def test_repeated_subheadings_give_headings_their_columns():
    assert (
        table("""
        ==========================================
                  2025            2026
        Crop      Tons    Price   Tons    Price
        ==========================================
        Apple     120     8.10    135     8.40
        Pear      64      4.25    61      4.90
        ==========================================
    """)[0]
        == "Crop v2|2025 >2|2026 >2"
    )


def test_wrapped_cells_without_rules_stay_whole():
    assert table("""
        =====================================================
        Pest            Remedy
        =====================================================
        Codling moth    Hang traps in May and count the
                        catch every week
        Woolly aphid    Brush the bark
        on old trees
        Scab            Rake up fallen leaves
        =====================================================
    """)[1:] == [
        "Codling moth|Hang traps in May and count the catch every week",
        "Woolly aphid on old trees|Brush the bark",
        "Scab|Rake up fallen leaves",
    ]


def test_a_label_between_two_rows_spans_them():
    assert table("""
        Site     Crop     Tons
                 Apple    120
        North                  ~
                 Pear     64   ~
                 Apple    98
        South                  ~
                 Plum     12   ~
    """)[1:] == ["North v2|Apple|120", "Pear|64", "South v2|Apple|98", "Plum|12"]


def test_figures_centred_beside_a_wrapped_label_are_one_row():
    assert table("""
        Item                  Tons    Bins
        Sold to the cider
                              120     41     ~
        press in autumn                      ~
        Stored                64      17
    """)[1:] == ["Sold to the cider press in autumn|120|41", "Stored|64|17"]


def test_stripes_mark_rows():
    assert table("""
        Task       Owner           #
        Prune      Field team
        Spray      Contractor
        Pick       Everyone        #
        Pack       Shed team
        Ship       Haulier         #
    """)[1:3] == ["Prune Spray|Field team Contractor", "Pick|Everyone"]


def test_currency_signs_stay_with_their_figures_and_leaders_stay_out():
    assert table("""
        Account                  2025          2026
        Sales ...............    $    1,200    $    1,350
        Costs ...............         800           910
        Profit ..............    $    400      $    440
    """) == ["Account|2025|2026", "Sales|$ 1,200|$ 1,350", "Costs|800|910", "Profit|$ 400|$ 440"]


@pytest.mark.parametrize(("cell", "expected"), [("12 500", "12 500"), ("3 - 5", "3 - 5"), ("1.5 3.5", "1.5|3.5")])
def test_one_space_parts_figures_only_where_they_cannot_be_one_value(cell, expected):
    assert table(f"North   {cell}\nSouth   {cell}\nWest    {cell}")[2] == f"West|{expected}"


def test_spread_out_chinese_words_and_wrapped_amounts_are_one_cell():
    assert (
        table("""
        +============+==============+============+
        | 项    目   | 金额         | 说明       |
        +============+==============+============+
        | 营业总收入 | 1,234,567.8  | 主要是销量 |
        |            | 9            | 增加所致   |
        +============+==============+============+
        | 合    计   | 98.20        | 无         |
        +============+==============+============+
    """)[1].replace(" ", "")
        == "营业总收入|1,234,567.89|主要是销量增加所致"
    )


def test_a_blank_form_keeps_its_rows():
    assert table("""
        +=======+========+
        | Date  | Weight |
        +=======+========+
        |       |        |
        +=======+========+
        |       |        |
        +=======+========+
    """) == ["Date|Weight", "|", "|"]


def test_underlines_are_not_row_rules():
    def underline(canvas):
        canvas.line(109.5, HEIGHT - 122.5, 129, HEIGHT - 122.5)

    picture = "Site     Tons\nNorth    12.5\nSouth    11.0\nWest     10.5"
    assert tables_in(sketch(picture), underline) == [["Site|Tons", "North|12.5", "South|11.0", "West|10.5"]]


def test_a_built_up_fraction_is_one_cell():
    def fraction(canvas):
        write(canvas, "1", x=112.8, top=120, size=10)
        write(canvas, "12", x=110, top=134, size=10)
        canvas.line(109, HEIGHT - 124.5, 122, HEIGHT - 124.5)

    picture = "Site     Share   Tons\n\nNorth            12\n\nSouth    0.5     11"
    assert tables_in(sketch(picture), fraction) == [["Site|Share|Tons", "North|1 12|12", "South|0.5|11"]]


def test_a_lone_tick_is_not_a_label_for_its_neighbours():
    assert table("Net   Spray   Tons\n              10\nx             11\n      x       12")[1:3] == ["||10", "x||11"]


def test_turned_headings_are_read_in_their_columns():
    def headings(canvas):
        canvas.rotate(90)
        for x, text in ((122, "Harvested"), (160, "Sold")):
            write(canvas, text, x=HEIGHT - 138, top=HEIGHT + x, size=10)
        canvas.rotate(-90)

    picture = """
        +=======+======+======+
        |       |      |      |
        |       |      |      |
        |       |      |      |
        | Site  |      |      |
        +=======+======+======+
        | North | 12   | 9    |
        +=======+======+======+
        | South | 15   | 14   |
        +=======+======+======+
    """
    assert tables_in(sketch(picture, top=85), headings) == [["Site|Harvested|Sold", "North|12|9", "South|15|14"]]


@pytest.mark.parametrize(
    ("first_row", "header_rows"),
    [("Crop     2025    2026", 1), ("Crop     Tons    Bins", 1), ("Plum     12.5    40", 0)],
)
def test_a_table_that_opens_with_data_has_no_header(first_row, header_rows):
    _, (region,) = parse(sketch(f"{first_row}\nApple    120.5   41\nPear     64.0    17"))
    assert region.grid.header_rows == header_rows


def test_line_numbers_beside_a_grid_keep_their_rows_though_a_blank_column_has_no_rules():
    rows = table("""
        +==============+=======+
        | Tax paid     | 43700 | 150
        +==============+=======+
        | Abatement    | 44000 | 151
        +==============+=======+
        | Overpayment  | 44800 | 152
        +==============+=======+
        | Supplement   | 45200 | 153
        +==============+=======+=====+=======+
        | Total        | 48200 | 154 | 12.50 |
        +==============+=======+=====+=======+
    """)
    assert [row.split(" >")[0] for row in rows[:2]] == ["Tax paid|43700|150", "Abatement|44000|151"]
