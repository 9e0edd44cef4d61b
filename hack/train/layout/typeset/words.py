"""Plain text of every kind that a page holds."""

import re
from dataclasses import dataclass

from hack.train.layout.corpus import Texts
from hack.train.layout.typeset.dice import Dice

_TERMS = {
    "figure": {
        "en": "Figure|Figure|Fig.|Fig.|FIGURE|FIG.|Chart|Exhibit|Diagram",
        "zh": "图|图|图表", "de": "Abb.", "ru": "Рис.",
    },
    "table": {
        "en": "Table|Table|TABLE", "zh": "表", "de": "Tabelle", "es": "Tabla|Cuadro", "fr": "Tableau", "ru": "Таблица",
    },
    "source": {"en": "Source:|Note:|Notes:|Sources:|*|Note.|a", "zh": "资料来源：|数据来源：|注：", "es": "Fuente:"},
    "chapter": {"en": "Chapter {}|CHAPTER {}|Part {}|Section {}|Unit {}|Article {}|Appendix {}", "zh": "第{}章|第{}节"},
    "contents": {"en": "Contents|Table of Contents|CONTENTS|Index|List of Figures", "zh": "目录|目  录"},
    "references": {"en": "References|REFERENCES|Bibliography|Works Cited|Literature cited", "zh": "参考文献"},
    "abstract": {"en": "Abstract|ABSTRACT|Summary", "zh": "摘要|摘  要", "es": "Resumen", "fr": "Résumé"},
    "keywords": {"en": "Keywords|Key words|Index Terms|JEL codes|PACS numbers", "zh": "关键词|中图分类号"},
    "section": {
        "en": "Introduction|Background|Methods|Materials and Methods|Results|Discussion|Conclusion|Conclusions|Summary"
        "|Related Work|Acknowledgements|Overview|Executive Summary|Data|Objectives|Procedure|Limitations|Funding|Scope",
        "zh": "引言|前言|研究方法|结果与分析|讨论|结论|总则|适用范围|风险提示|投资建议|主要任务|保障措施|选择题|填空题",
    },
}  # fmt: skip
_MONTHS = ("January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "December")
_FAMILY_NAMES = "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林"
CHINESE_NUMERALS = "一二三四五六七八九十"
ROMAN_NUMERALS = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XIV")
CAPITALS = "ABCDEFGHIJKLMNPRSTW"


@dataclass(frozen=True)
class Words:
    dice: Dice
    language: str
    texts: Texts

    @property
    def chinese(self) -> bool:
        return self.language == "zh"

    @property
    def space(self) -> str:
        return "" if self.chinese else " "

    @property
    def colon(self) -> str:
        return "：" if self.chinese else ":"

    def term(self, name: str) -> str:
        terms = _TERMS[name]
        return self.dice.choice(terms.get(self.language, terms["en"]).split("|"))

    def sentence(self) -> str:
        return self.dice.choice(self.texts.sentences)

    def prose(self, low: int, high: int) -> str:
        return self.space.join(self.sentence() for _ in range(self.dice.randint(low, high)))

    def run(self, count: int) -> str:
        """So many words in a row, with no punctuation."""
        words: list[str] = []
        while len(words) < count:
            found = re.findall(r"[\u4e00-\u9fff]{2}" if self.chinese else r"[^\W\d_]+", self.sentence())
            words += found[self.dice.randint(0, max(0, len(found) - count)) :]
        return self.space.join(words[:count])

    def word(self) -> str:
        return max(self.run(4).split(), key=len)[: 4 if self.chinese else None].lower()

    def phrase(self, low: int = 1, high: int = 5) -> str:
        count = self.dice.few(low, high)
        text = self.space.join(filter(None, [self.run(count - 1), self.word()]))
        return text[0].upper() + text[1:]

    def title(self) -> str:
        return self.dice.pick(
            self.dice.choice(self.texts.titles), self.term("section"), self.phrase(1, 6), self.phrase(2, 14)
        )

    def name(self) -> str:
        dice = self.dice
        if self.chinese:
            return dice.choice(_FAMILY_NAMES) + self.run(1)[: dice.randint(1, 2)]
        first = dice.pick(f"{dice.choice(CAPITALS)}.", self.word().title(), f"{self.word().title()} J.")
        return f"{first} {self.word().title()}"

    def names(self) -> str:
        return ("，" if self.chinese else ", ").join(self.name() for _ in range(self.dice.few(1, 8)))

    def organisation(self) -> str:
        if self.chinese:
            return self.phrase(1, 3) + self.dice.pick("大学", "股份有限公司", "研究所", "证券", "人民政府办公厅")
        form = self.dice.pick("University of {}", "{} Institute", "Department of {}", "{} Inc.", "{} Council", "{}")
        return form.format(self.phrase(1, 3).title())

    def address(self) -> str:
        return f"{self.dice.randint(1, 999)} {self.phrase(1, 2).title()}, {self.phrase(1, 1)} {self.digits(5)}"

    def digits(self, count: int) -> str:
        return str(self.dice.randrange(10 ** (count - 1), 10**count))

    def year(self) -> int:
        return self.dice.randint(1960, 2030)

    def date(self) -> str:
        day, month, year = self.dice.randint(1, 28), self.dice.choice(_MONTHS), self.year()
        if self.chinese:
            return f"{year}年{day % 12 + 1}月{day}日"
        return self.dice.pick(f"{day} {month} {year}", f"{month} {day}, {year}", f"{month} {year}", f"{day}/10/{year}")

    def host(self) -> str:
        return "".join(self.dice.choices("aeioubcdglmnprst", k=self.dice.randint(4, 11))) + ".example.org"

    def url(self) -> str:
        doi = f"10.{self.digits(4)}/{self.digits(self.dice.randint(4, 9))}"
        return self.dice.pick(f"www.{self.host()}", f"https://{self.host()}/{doi}", f"DOI: {doi}", f"doi:{doi}")

    def email(self) -> str:
        return f"{self.host()[:5].strip('.')}@{self.host()}"

    def journal(self) -> str:
        dice, name, year = self.dice, self.phrase(1, 4).title(), self.year()
        volume, issue, page = dice.randint(1, 120), dice.randint(1, 12), dice.randint(1, 2000)
        if self.chinese:
            return dice.pick(f"第{volume}卷 第{issue}期", f"{name}学报", f"{name}, {year}, {volume}({issue}): {page}")
        return dice.pick(
            f"Journal of {name} {volume} ({year}) {page}–{page + issue}",
            f"{name}, Vol. {volume}, No. {issue}, {self.date()}",
            f"{name} {year}, {volume}, {page}",
            f"{name} {year};{volume}({issue}):{page}-{page + issue}",
            f"Volume {volume} | Issue {issue}",
        )

    def notice(self) -> str:
        """What publishers stamp on every page."""
        if self.chinese and self.dice.chance(0.7):
            return self.dice.pick(
                "请务必阅读正文之后的免责声明", f"版权所有 {self.organisation()}", self.organisation()
            )
        return self.dice.pick(
            f"© {self.year()} {self.organisation()}. All rights reserved.",
            f"Copyright © {self.year()} {self.organisation()}",
            f"Downloaded from {self.url()} by {self.organisation()} on {self.date()}",
            f"Published by {self.organisation()}, {self.date()}",
            f"ISSN {self.digits(4)}-{self.digits(4)}",
            f"{self.digits(4)}-{self.digits(4)}/{self.digits(2)}/${self.digits(2)}.00 © {self.year()} {self.phrase()}",
            f"This work is under a {self.phrase(2, 6)} license. {self.url()}",
            self.url(),
        )

    def reference(self) -> str:
        dice, count = self.dice, self.dice.few(1, 6)
        authors = ", ".join(f"{self.word().title()}{dice.pick(',', '')} {dice.choice(CAPITALS)}." for _ in range(count))
        authors = self.names() if self.chinese or dice.chance(0.3) else authors
        link = f" {self.url()}" if dice.chance(0.2) else ""
        year = dice.pick("({})", "{}.", "").format(self.year())
        return f"{authors} {year} {self.phrase(3, 16)}. {self.journal()}.{link}"
