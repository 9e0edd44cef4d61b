"""The model: convolutions only, so that a character depends on the few beside it and a line can be any length."""

import torch
from torch import Tensor, nn

from docparse.inference.models.ocr import LATIN_FRAME, LATIN_HEIGHT
from hack.train.latin.lines import CLASSES

_WIDTH, _HIDDEN, _DILATIONS = 160, 128, (1, 2, 3, 1)


def _layer(inputs: int, outputs: int, kernel: tuple[int, int], **shape: int | tuple[int, int]) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, bias=False, **shape)  # type: ignore[arg-type]
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(
            _layer(1, 16, (4, 4), stride=2, padding=1),
            _layer(16, 32, (4, 4), stride=2, padding=1),
            _layer(32, 48, (3, 3), padding=1),
        )
        self.columns = _layer(48 * LATIN_HEIGHT // LATIN_FRAME, _WIDTH, (1, 1))
        self.blocks = nn.ModuleList(
            nn.Sequential(
                _layer(_WIDTH, _HIDDEN, (1, 3), padding=(0, step), dilation=(1, step)),
                nn.Conv2d(_HIDDEN, _WIDTH, 1, bias=False),
            )
            for step in _DILATIONS
        )
        self.head = nn.Conv2d(_WIDTH, len(CLASSES), 1)

    def forward(self, image: Tensor) -> Tensor:
        """(batch, 1, height, width) bytes to (batch, frames, classes) logits."""
        rows = self.stem((image.float() / 255).contiguous(memory_format=torch.channels_last))
        frames = self.columns(rows.flatten(1, 2).unsqueeze(2).contiguous(memory_format=torch.channels_last))
        for block in self.blocks:
            frames = frames + block(frames)
        return self.head(frames).squeeze(2).transpose(1, 2)


class Recognizer(nn.Module):
    """With the outputs that the other recognisers are given."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor]:
        probability, label = self.network(image).softmax(2).topk(3)
        return label.int(), probability
