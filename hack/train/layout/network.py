"""A small message-passing network. Its cost is linear in the number of nodes, whatever the page.

States are matrices, with one row a node or an edge: onnxruntime then does a product, a sum and a rectifier in one step.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from docparse.inference.models.layout import FEATURES
from docparse.structure.graph import EDGE_FEATURES, Slot
from docparse.structure.labels import Label

_WIDTH, _MESSAGE, _HIDDEN, _LINK, _LAYERS = 128, 32, 160, 32, 4
_SLOTS = len(Slot)


class Layer(nn.Module):
    """Each node hears from its neighbours, slot by slot, and from the page as a whole."""

    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(_WIDTH)
        self.message, self.to_page = nn.Linear(_WIDTH, _MESSAGE), nn.Linear(_WIDTH, _MESSAGE)
        self.own, self.heard = nn.Linear(_WIDTH, _HIDDEN), nn.Linear(_SLOTS * _MESSAGE, _HIDDEN, bias=False)
        self.from_page, self.out = nn.Linear(_MESSAGE, _HIDDEN), nn.Linear(_HIDDEN, _WIDTH)

    def forward(self, state: Tensor, rows: Tensor, gates: Tensor, share: Tensor) -> Tensor:
        normal = self.norm(state)
        heard = (self.message(normal).index_select(0, rows) * gates).reshape(-1, _SLOTS * _MESSAGE)
        offered = self.to_page(normal).relu().reshape(-1, share.shape[2], _MESSAGE)
        page = self.from_page((share @ offered).reshape(-1, _MESSAGE))
        known = (self.own(normal).reshape(-1, share.shape[2], _HIDDEN) + page[:, None]).reshape(-1, _HIDDEN)
        return state + self.out(linear(heard, self.heard.weight, known).relu())


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Sequential(nn.Linear(FEATURES, 2 * _WIDTH), nn.ReLU(), nn.Linear(2 * _WIDTH, _WIDTH))
        self.edge = nn.Linear(EDGE_FEATURES, _MESSAGE)
        self.gate, self.edge_link = nn.Linear(_MESSAGE, _MESSAGE), nn.Linear(_MESSAGE, _LINK, bias=False)
        self.slot = nn.Parameter(torch.randn(_SLOTS, _MESSAGE) / 3)
        self.layers = nn.ModuleList(Layer() for _ in range(_LAYERS))
        self.norm = nn.LayerNorm(_WIDTH)
        self.label = nn.Linear(_WIDTH, len(Label))
        self.near, self.far = nn.Linear(_WIDTH, _SLOTS * _LINK), nn.Linear(_WIDTH, _LINK)
        self.link = nn.Linear(_LINK, 1)

    def forward(self, features: Tensor, neighbours: Tensor) -> tuple[Tensor, Tensor]:
        """Logits of each node's label, and of each neighbour being in the node's block."""
        pages, nodes = features.shape[:2]
        rows = (neighbours.long() + nodes * torch.arange(pages, device=features.device)[:, None, None]).reshape(-1)
        real = features[:, :, :1].transpose(1, 2)
        share = real / real.sum(dim=2, keepdim=True).clamp(min=1)
        raw_edges = features[:, :, -_SLOTS * EDGE_FEATURES :].reshape(-1, EDGE_FEATURES)
        edges = self.edge(raw_edges).reshape(-1, _SLOTS, _MESSAGE)
        edges = (edges + self.slot).relu().reshape(-1, _MESSAGE)
        gates = self.gate(edges).sigmoid() * raw_edges[:, :1]
        state = self.embed(features.reshape(-1, FEATURES))
        for layer in self.layers:
            state = layer(state, rows, gates, share)
        state = self.norm(state)
        ends = self.near(state).reshape(-1, _LINK) + self.far(state).index_select(0, rows)
        links = self.link(linear(edges, self.edge_link.weight, ends).relu())
        return self.label(state).reshape(-1, nodes, len(Label)), links.reshape(-1, nodes, _SLOTS)
