"""A Chinese quarterly report, with a table whose header cells span."""

from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.platypus import KeepTogether

from hack.demo.typesetting import TEXT_WIDTH, Typeface, bar_chart, typeset

SONG = "STSong-Light"


def reservoir_report():
    pdfmetrics.registerFont(UnicodeCIDFont(SONG))
    face = Typeface(SONG, SONG, size=11, leading=1.6, wrap="CJK")
    storage = [
        ["水库", "蓄水量（万立方米）", "", "供水量（万立方米）", ""],
        ["", "本季度", "去年同期", "本季度", "去年同期"],
        ["东山水库", "12,480", "11,035", "3,210", "3,085"],
        ["青溪水库", "8,905", "9,120", "2,476", "2,390"],
        ["南湾水库", "5,362", "4,718", "1,158", "1,204"],
        ["合计", "26,747", "24,873", "6,844", "6,679"],
    ]
    spans = [((0, 0), (0, 1)), ((1, 0), (2, 0)), ((3, 0), (4, 0))]
    rain = {"4": 96, "5": 142, "6": 218, "7": 265, "8": 187, "9": 104}
    story = [
        face.title("第三季度水库运行报告"),
        face.body(
            "本季度流域降雨较常年偏多，三座水库运行平稳，城乡供水得到充分保障。季末总蓄水量比去年同期增加7.5%，"
            "为冬春用水打下了良好基础。本文为示例文档，其中的地名和数据均为虚构。"
        ),
        face.heading("一、蓄水与供水"),
        face.body(
            "东山水库和南湾水库的蓄水量明显回升。青溪水库因八月检修溢洪道，提前降低了水位，蓄水量略低于去年同期，"
            "预计十月底恢复正常。"
        ),
        face.caption("表1 各水库蓄水量与供水量", above=True),
        face.table(storage, TEXT_WIDTH, header_rows=2, spans=spans),
        face.heading("二、降雨情况"),
        face.body("降雨集中在六月和七月。七月中旬出现一次强降雨过程，各水库按预案错峰泄洪，下游河道未超过警戒水位。"),
        KeepTogether([bar_chart(rain, 360, 130), face.caption("图1 四月至九月降雨量（毫米）")]),
        face.heading("三、下季度工作"),
        *face.numbered(
            "完成三座大坝的汛后安全检查，及时处理发现的隐患。",
            "更换南湾水库的水质监测设备，实现每小时自动上报。",
            "根据来水预测编制冬春供水计划，优先保障居民生活用水。",
        ),
    ]
    return typeset(story, "流域管理季度简报", face)
