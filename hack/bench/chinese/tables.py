"""The kinds of table that Chinese reports, notices and papers hold."""

from random import Random

from hack.bench.chinese.model import Cell, Table
from hack.bench.chinese.prose import fill

_ACCOUNTS = (
    "货币资金 交易性金融资产 应收票据 应收账款 应收款项融资 预付款项 其他应收款 存货 合同资产 一年内到期的非流动资产 "
    "其他流动资产 长期股权投资 以公允价值计量且其变动计入其他综合收益的金融资产 投资性房地产 固定资产 在建工程 "
    "使用权资产 无形资产 开发支出 商誉 长期待摊费用 递延所得税资产 短期借款 应付票据 应付账款 合同负债 "
    "应付职工薪酬 应交税费 其他应付款 一年内到期的非流动负债 长期借款 租赁负债 预计负债 递延收益 "
    "资本公积 盈余公积 未分配利润 归属于母公司所有者的权益合计（不含永续债等其他权益工具） 少数股东权益"
)
_REASONS = (
    "主要是{业}业务规模扩大所致",
    "本期收回{区}地区客户的前期货款，同时票据结算比例有所下降",
    "{地}基地部分厂房达到预定可使用状态，由在建工程转入",
    "无重大变化",
    "根据新签订的合同预收了部分款项",
)
_TASKS = (
    "完成{事}的摸底排查并建立台账",
    "制定{事}的技术标准，组织县（区）业务人员开展不少于两轮的培训",
    "落实配套资金",
    "建立投诉受理和结果反馈机制，定期向社会公布办理情况",
    "开展年度评估",
)


def _row(*texts: str) -> list[Cell]:
    return [Cell(text) for text in texts]


def _amount(random: Random) -> str:
    return f"{random.uniform(-0.1, 1) * 10 ** random.randint(4, 9):,.2f}"


def _percent(random: Random) -> str:
    return f"{random.uniform(-40, 95):.2f}%"


def statement(random: Random) -> Table:
    """Long, with rows that only head others, and blanks."""
    rows = [_row("项目", "附注", "期末余额", "期初余额")]
    for owner in ("合并", "母公司")[: random.randint(1, 2)]:
        rows.append(_row(f"{owner}报表项目：", "", "", ""))
        for account in _ACCOUNTS.split():
            note = f"七、{random.randint(1, 60)}" if random.random() < 0.6 else ""
            rows.append(_row(account, note, *(_amount(random) if random.random() < 0.9 else "" for _ in range(2))))
    return Table("资产负债表主要项目", rows, ["left", "center", "right", "right"])


def changes(random: Random) -> Table:
    accounts = random.sample(_ACCOUNTS.split(), random.choice((5, 8, 24)))
    rows = [_row(name, _amount(random), _percent(random), fill(random.choice(_REASONS), random)) for name in accounts]
    header = _row("科目名称", "本期金额（元）", "比上年同期增减", "变动原因")
    return Table("主要科目变动情况", [header, *rows], ["left", "right", "right", "left"])


def segments(random: Random) -> Table:
    year = random.randint(2019, 2030)
    header = [[Cell("业务", rows=2), Cell(f"{year}年", 2), Cell(f"{year - 1}年", 2)], _row(*("金额", "占比") * 2)]
    names = [*(fill("{区}{业}", random) for _ in range(random.choice((3, 6, 30)))), "合计"]
    rows = [_row(name, _amount(random), _percent(random), _amount(random), _percent(random)) for name in names]
    return Table("营业收入构成", header + rows, ["left", *["right"] * 4], header_rows=2)


def regions(random: Random) -> Table:
    rows = [_row("地区", "产品", "销量（台）", "收入（元）")]
    for _ in range(random.randint(2, 4)):
        count = random.randint(2, 3)
        group = [_row(fill("{业}", random), str(random.randint(20, 9000)), _amount(random)) for _ in range(count)]
        rows += [[Cell(fill("{区}", random), rows=count), *group[0]], *group[1:]]
    return Table("分地区销售情况", rows, ["center", "center", "right", "right"])


def duties(random: Random) -> Table:
    rows = [
        _row(str(number + 1), fill(random.choice(_TASKS), random), fill("{局}", random), fill("{年}年{月}月底", random))
        for number in range(random.choice((4, 7, 22)))
    ]
    header = _row("序号", "工作任务", "责任单位", "完成时限")
    return Table("重点任务分工", [header, *rows], ["center", "left", "center", "center"])


def results(random: Random) -> Table:
    header = [[Cell("方法", rows=2), Cell("数据集A", 2), Cell("数据集B", 2)], _row(*("精度", "F1") * 2)]
    names = [*(fill("{名}", random) for _ in range(random.randint(2, 6))), "本文方法"]
    rows = [_row(name, *(f"{random.uniform(60, 99):.1f}" for _ in range(4))) for name in names]
    return Table("不同方法的结果对比", header + rows, ["center"] * 5, header_rows=2)


def settings(random: Random) -> Table:
    names = random.sample("学习率 批大小 迭代轮数 隐藏层维度 窗口长度 丢弃率 权重衰减".split(), random.randint(3, 6))  # noqa: SIM905
    rows = [
        _row(name, f"{random.uniform(0, 64):.3g}", random.choice(("网格搜索", "经验值", "沿用基线"))) for name in names
    ]
    return Table("实验参数设置", [_row("参数", "取值", "确定方式"), *rows], ["center"] * 3)
