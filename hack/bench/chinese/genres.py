"""Company reports, official notices and two-column papers."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count
from random import Random

from hack.bench.chinese import tables
from hack.bench.chinese.model import Block, Borders, Document, Heading, Paragraph, Style, Table
from hack.bench.chinese.prose import NOTICE, PAPER, REPORT, fill, passage

_NUMERALS = "一二三四五六七八九十"
_REPORT_TOPICS = ("经营情况讨论与分析", "主要财务数据", "重要事项", "风险因素及应对措施", "未来发展展望")
_REPORT_POINTS = ("收入与成本", "{业}业务", "现金流状况", "研发投入", "{区}市场", "资产及负债状况")
_NOTICE_TOPICS = ("总体要求", "主要任务", "职责分工", "实施步骤", "保障措施")
_NOTICE_POINTS = ("加强组织领导", "全面摸清底数", "完善工作机制", "强化资金保障", "严格监督考核", "做好宣传引导")
_PAPER_TOPICS = ("引言", "相关工作", "模型与方法", "实验与分析", "结论")
_PAPER_POINTS = ("问题描述", "{法}模块", "数据来源", "评价指标", "消融实验")


def _paragraphs(sentences: tuple[str, ...], random: Random, most: int = 3) -> list[Block]:
    return [Paragraph(passage(sentences, random)) for _ in range(random.randint(1, most))]


def _captioned(table: Table, numbers: Iterator[int], borders: Borders, random: Random) -> Table:
    if borders is Borders.STRIPES and any(cell.rows > 1 for row in table.rows[table.header_rows :] for cell in row):
        borders = Borders.GRID
    caption = f"表{next(numbers)} {table.caption}"
    return replace(table, caption=caption, borders=borders, repeats_header=random.random() < 0.7)


def report(random: Random) -> Document:
    company = fill("{地}{业}股份有限公司", random)
    title = company + fill("{年}年年度报告", random)
    borders, numbers = random.choice([Borders.GRID, *Borders]), count(1)
    makers: list[Callable[[Random], Table]] = [tables.statement, tables.changes, tables.segments, tables.regions]
    random.shuffle(makers)
    body: list[Block] = []
    for section, topic in zip(_NUMERALS, random.sample(_REPORT_TOPICS, 3), strict=False):
        body.append(Heading(f"第{section}节 {topic}", 1))
        for numeral, point in zip(_NUMERALS, random.sample(_REPORT_POINTS, 2), strict=False):
            body += [Heading(f"{numeral}、{fill(point, random)}", 2), *_paragraphs(REPORT, random)]
            if makers:
                body.append(_captioned(makers.pop()(random), numbers, borders, random))
                body += [Paragraph("注：以上数据未经审计。", "Caption")] * (random.random() < 0.3)
    size = random.choice((10.5, 11, 12))
    style = Style(size, random.uniform(1.45, 1.9), random.choice((0, 5)), (18, 15, size + 1, size), 72, 9)
    return Document([Heading(title, 0)], body, title, style)


def notice(random: Random) -> Document:
    """Either points under topics, or articles under chapters."""
    subject, by_articles = fill("{事}", random), random.random() < 0.4
    front: list[Block] = [
        Heading(f"关于做好{subject}工作的通知" if not by_articles else f"{subject}管理办法", 0),
        Paragraph(fill("{地}政办发〔{年}〕{数}号", random), "Line", "center"),
    ]
    body: list[Block] = [Paragraph("各县（区）人民政府，市直各有关单位：", "Line"), *_paragraphs(NOTICE, random, 1)]
    articles = iter([*_NUMERALS, *(f"十{numeral}" for numeral in _NUMERALS[:9])])
    for numeral, topic in zip(_NUMERALS, _NOTICE_TOPICS, strict=False):
        body.append(Heading(f"第{numeral}章 {topic}" if by_articles else f"{numeral}、{topic}", 1))
        for inner, point in zip(_NUMERALS, random.sample(_NOTICE_POINTS, random.randint(2, 3)), strict=False):
            text = passage(NOTICE, random, 4)
            if by_articles:
                body.append(Paragraph(f"第{next(articles)}条 {text}"))
            elif topic == "主要任务":
                body += [Heading(f"（{inner}）{point}", 2), Paragraph(text)]
            else:
                body.append(Paragraph(f"（{inner}）{point}。{text}"))
        if topic == "职责分工":
            body.append(_captioned(tables.duties(random), count(1), Borders.GRID, random))
    body += [Paragraph(fill(line, random), "Line", "right") for line in ("{地}市人民政府办公室", "{年}年{月}月{数}日")]
    size = random.choice((14, 16))
    return Document(front, body, "", Style(size, 1.8, 0, (22, size, size, size), 78, 11))


def paper(random: Random) -> Document:
    front: list[Block] = [
        Heading(fill("基于{法}的{题}方法", random), 0),
        Paragraph(fill("（{地}理工学院 信息工程系）", random), "Line", "center"),
        Paragraph("摘要：" + passage(PAPER, random)),
        Paragraph(fill("关键词：{题}；{法}；深度学习", random), "Line"),
    ]
    body: list[Block] = []
    makers, numbers = [tables.results, tables.settings, tables.results], count(1)
    for section, topic in enumerate(_PAPER_TOPICS, 1):
        body += [Heading(f"{section} {topic}", 1), *_paragraphs(PAPER, random, 4)]
        for number, point in enumerate(random.sample(_PAPER_POINTS, 2 * (section in (3, 4))), 1):
            body += [Heading(f"{section}.{number} {fill(point, random)}", 2), *_paragraphs(PAPER, random)]
            if makers:
                table = _captioned(makers.pop()(random), numbers, Borders.THREE_LINES, random)
                body += [table, *_paragraphs(PAPER, random, 2)]
    size = random.choice((9.5, 10, 10.5))
    style = Style(size, random.uniform(1.4, 1.6), 0, (18, size + 2, size, size), 54, 8, columns=2)
    return Document(front, body, fill("{地}理工学院学报 第{数}卷", random), style)
