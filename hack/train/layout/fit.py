"""The training loop, and export to ONNX."""

import logging
import time
from collections.abc import Iterator, Sequence
from copy import deepcopy
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, kl_div

from docparse.layout.graph import Slot
from docparse.layout.labels import Label
from docparse.layout.models import FEATURES
from hack.train.layout.examples import UNKNOWN_LINK, Example
from hack.train.layout.network import Network

_NODES_PER_BATCH = 1536
_PEAK_RATE, _WARM_UP, _WEIGHT_DECAY = 2e-3, 0.03, 0.05
_FEATURE_DROPOUT, _SMOOTHING = 0.03, 0.01
_WEIGHTS = {Label.HEADING: 3.0, Label.FURNITURE: 2.5, Label.CAPTION: 1.5, Label.TABLE: 0.4, Label.FORMULA: 0.6}
"""Blocks of one segment count for more, so that every block matters about as much."""
_LINK_WEIGHT, _BREAK_WEIGHT = 2.0, 1.5
_SOFTNESS, _OWN_SHARE = 2.0, 0.3
log = logging.getLogger(__name__)


def fit(examples: list[Example], epochs: int, seed: int, checkpoint: Path, teachers: Sequence[Network] = ()) -> Network:
    """Resumes from `checkpoint` if that exists. With `teachers`, it starts as the first and learns their mean too."""
    torch.manual_seed(seed)
    network = deepcopy(teachers[0]) if teachers else Network()
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=_WEIGHT_DECAY, betas=(0.9, 0.98), fused=True)
    done, peak_rate = 0, _PEAK_RATE / 2 if teachers else _PEAK_RATE
    if checkpoint.exists():
        weights, moments, done = torch.load(checkpoint)
        network.load_state_dict(weights)
        optimiser.load_state_dict(moments)
    for epoch in range(done, epochs):
        torch.manual_seed(seed * 1000 + epoch)
        batches, losses, began = _batches(examples, np.random.default_rng([seed, epoch])), [], time.process_time()
        for step, batch in enumerate(batches):
            progress = (epoch + (step + 0.5) / len(batches)) / epochs
            optimiser.param_groups[0]["lr"] = peak_rate * min(progress / _WARM_UP, 1 - progress)
            label_loss, link_loss = _losses(network, teachers, *_tensors(batch))
            optimiser.zero_grad()
            (label_loss + _LINK_WEIGHT * link_loss).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
            optimiser.step()
            losses.append((label_loss.item(), link_loss.item()))
        torch.save((network.state_dict(), optimiser.state_dict(), epoch + 1), checkpoint.with_suffix(".part"))
        checkpoint.with_suffix(".part").rename(checkpoint)
        log.info(
            "epoch %d: labels %.4f, links %.4f, %.0f s", epoch + 1, *np.mean(losses, 0), time.process_time() - began
        )
    return network


def _batches(examples: list[Example], rng: np.random.Generator) -> list[list[Example]]:
    """Pages of about one length go together, which keeps padding small."""
    lengths = np.array([len(example.labels) for example in examples])
    batches: list[list[Example]] = [[]]
    for index in np.argsort(lengths * rng.uniform(1, 1.15, len(lengths))):
        if (len(batches[-1]) + 1) * lengths[index] > _NODES_PER_BATCH:
            batches.append([])
        batches[-1].append(examples[index])
    return [batches[index] for index in rng.permutation(len(batches))]


def _tensors(batch: list[Example]) -> Iterator[Tensor]:
    # Few distinct shapes let the matrix library reuse its kernels.
    nodes = -(-max(len(example.labels) for example in batch) // 4) * 4
    fields = (
        ("features", 0, np.float16),
        ("neighbours", 0, np.int32),
        ("labels", 0, np.int32),
        ("links", UNKNOWN_LINK, np.int8),
    )
    for name, padding, dtype in fields:
        columns = [getattr(example, name) for example in batch]
        padded = np.full((len(batch), nodes, *columns[0].shape[1:]), padding, dtype)
        for row, column in zip(padded, columns, strict=True):
            row[: len(column)] = column
        yield torch.from_numpy(padded)


def _losses(
    network: Network, teachers: Sequence[Network], features: Tensor, neighbours: Tensor, labels: Tensor, links: Tensor
) -> tuple[Tensor, Tensor]:
    # A whole page loses a feature now and then, so that no one habit of the generator is relied on.
    kept = torch.rand(len(features), 1, FEATURES) > _FEATURE_DROPOUT
    kept[:, :, 0] = True
    inputs = features.bfloat16() * kept, neighbours
    with torch.autocast("cpu", torch.bfloat16):
        label_logits, link_logits = network(*inputs)
        with torch.no_grad():
            taught = [teacher(*inputs) for teacher in teachers]
    allowed = labels[..., None] >> torch.arange(len(Label)) & 1 == 1
    certain = allowed.sum(-1) == 1
    table = torch.tensor([_WEIGHTS.get(label, 1.0) for label in Label])
    weights = torch.where(certain, table[allowed.int().argmax(-1)], (labels > 0).float())
    chances = label_logits.float().log_softmax(-1)
    surprise = -chances.masked_fill(~allowed, -1e4).logsumexp(-1) - _SMOOTHING * certain * chances.mean(-1)
    link_weights = (links != UNKNOWN_LINK) * weights[..., None].clamp(max=1) * torch.where(links == 0, _BREAK_WEIGHT, 1)
    link_loss = binary_cross_entropy_with_logits(
        link_logits.float(), (links == 1).float(), link_weights, reduction="sum"
    )
    label_loss = (surprise * weights).sum()
    if taught:
        label_goal, link_goal = (torch.stack(logits).float().mean(0) for logits in zip(*taught, strict=True))
        label_gap, link_gap = _gaps(label_logits.float(), link_logits.float(), label_goal, link_goal)
        is_node, is_link = features[..., 0] > 0, neighbours != torch.arange(neighbours.shape[1])[:, None]
        label_loss = _OWN_SHARE * label_loss + (label_gap * is_node * (label_goal.softmax(-1) @ table)).sum()
        link_loss = _OWN_SHARE * link_loss + (link_gap * is_node[..., None] * is_link).sum() / 2
    return label_loss / _NODES_PER_BATCH, link_loss / (4 * _NODES_PER_BATCH)


def _gaps(labels: Tensor, links: Tensor, label_goal: Tensor, link_goal: Tensor) -> tuple[Tensor, Tensor]:
    """How far each answer is from the teachers'. Both are softened, so that their doubts count too."""
    label_gap = kl_div((labels / _SOFTNESS).log_softmax(-1), (label_goal / _SOFTNESS).softmax(-1), reduction="none")
    link_gap = binary_cross_entropy_with_logits(links / _SOFTNESS, (link_goal / _SOFTNESS).sigmoid(), reduction="none")
    return label_gap.sum(-1) * _SOFTNESS**2, link_gap * _SOFTNESS**2


def export(network: Network, path: Path) -> None:
    inputs = torch.zeros(2, 64, FEATURES), torch.zeros(2, 64, len(Slot), dtype=torch.int32)
    names = ["features", "neighbours", "labels", "links"]
    axes = {name: {0: "pages", 1: "nodes"} for name in names}
    torch.onnx.export(
        network.eval(),
        inputs,
        path,
        input_names=names[:2],
        output_names=names[2:],
        dynamic_axes=axes,
        opset_version=17,
        dynamo=False,
    )
