"""Training and export."""

import logging
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import onnx
import torch
from torch import Tensor
from torch.nn.functional import ctc_loss

from docparse.inference.models.ocr import LATIN_HEIGHT
from hack.train.latin.batches import Batch
from hack.train.latin.lines import CHARACTERS, CLASSES
from hack.train.latin.network import Network, Recognizer
from hack.train.optimise import DEVICE, Learner
from hack.train.weights import fold_constants, halve

_WARM_UP, _DECAYING_SHARE, _REPORT_EVERY, _BATCHES_PER_STEP = 100, 0.6, 200, 3
_CHARACTERS_PER_STEP = 1000
_NUMBERS = {character: number for number, character in enumerate(CLASSES)}
log = logging.getLogger(__name__)


def fit(network: Network, batches: Iterator[Batch], steps: int, rate: float, checkpoint: Path) -> None:
    """Goes on from the step in the checkpoint, if there is one."""
    learner = Learner(network, checkpoint, [network.head])
    (done,), loss, characters = learner.resume() or (0,), 0.0, 0
    for step in range(int(done) + 1, steps + 1):
        for batch in islice(batches, _BATCHES_PER_STEP):
            ((own := _loss(network, batch)) / _CHARACTERS_PER_STEP).backward()
            loss, characters = loss + own.item(), characters + sum(map(len, batch.labels))
        learner.step(rate * min(step / _WARM_UP, 1, (steps - step + 1) / (_DECAYING_SHARE * steps)))
        if step % _REPORT_EVERY == 0 or step == steps:
            log.info("step %d: %.4f for each of %d characters", step, loss / characters, characters)
            loss, characters = 0.0, 0
            learner.save(step)


def _loss(network: Network, batch: Batch) -> Tensor:
    odds = network(torch.from_numpy(batch.images).to(DEVICE)).log_softmax(2).transpose(0, 1)
    targets = torch.tensor([_NUMBERS[each] for label in batch.labels for each in label], device=DEVICE)
    frames, lengths = (len(odds),) * len(batch.labels), tuple(map(len, batch.labels))
    return ctc_loss(odds, targets, frames, lengths, reduction="sum", zero_infinity=True)


def export(network: Network, path: Path) -> None:
    torch.onnx.export(
        Recognizer(network.cpu()).eval(),
        (torch.zeros(1, 1, LATIN_HEIGHT, 64, dtype=torch.uint8),),
        path,
        input_names=["image"],
        output_names=["label", "probability"],
        dynamic_axes={"image": {3: "width"}, "label": {1: "frames"}, "probability": {1: "frames"}},
        opset_version=17,
        dynamo=False,
    )
    model = onnx.load(path)
    halve(model.graph)
    fold_constants(model.graph)
    onnx.helper.set_model_props(model, {"character": "\n".join(CHARACTERS)})
    onnx.save(model, path)
