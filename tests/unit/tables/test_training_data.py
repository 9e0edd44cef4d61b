"""The table model's generator gives labelled batches."""

from itertools import islice

import numpy as np

from hack.train.layout.typeset.dice import Dice
from hack.train.tables.examples import Stock, batches, examples
from hack.train.tables.pages import UNKNOWN
from hack.train.tables.typeset.material import Cell, Content, Texts


def texts(words, space):
    cells = [Cell(words[(row + column) % len(words)], row, column) for row in range(6) for column in range(3)]
    return Texts([Content(cells, 1)], [space.join(words * count) + "." for count in (1, 2, 3)], words, [words])


def test_generated_batches_are_finite_and_have_both_answers_to_each_question():
    dice = Dice(0)
    english, chinese = ["Apples", "Late pears", "Plums", "Total crop"], ["苹果", "晚熟梨", "李子", "产量合计"]
    stock = Stock({"en": texts(english, " "), "zh": texts(chinese, "")}, [])
    made = list(islice(batches(examples(stock, dice), dice), 20))
    assert all(np.isfinite(batch["features"]).all() for batch in made)
    for name in ("lines", "strips", "positions"):
        labels = np.concatenate([batch[name].reshape(-1, batch[name].shape[-1]) for batch in made])
        assert all(set(np.unique(answers)) - {UNKNOWN} == {0, 1} for answers in labels.T), name
