"""The device, the optimisers and the checkpoints that the models are trained with."""

from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

import torch
from torch import Tensor, nn

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
_HAS_BFLOAT16 = DEVICE.type == "cuda" or torch.cpu._is_avx512_bf16_supported()
PRECISION = torch.bfloat16 if _HAS_BFLOAT16 else torch.float32
"""A processor with no bfloat16 instructions imitates them, many times more slowly."""
_FORGETTING, _DECAY, _LARGEST_GRADIENT = 0.07, 0.08, 1.0
_NARROWEST = 16


class Muon(torch.optim.Optimizer):
    """Momentum, orthogonalised (Jordan and others, 2024). PyTorch's own takes no convolution kernels."""

    def __init__(self, parameters: list[nn.Parameter]) -> None:
        # Matrices of one shape are stepped together, which spares a GPU most of its kernel launches.
        by_shape = defaultdict(list)
        for parameter in parameters:
            by_shape[parameter.shape].append(parameter)
        super().__init__([{"params": alike} for alike in by_shape.values()], {"lr": 0.0})

    @torch.no_grad()
    def step(self) -> None:
        for group in self.param_groups:
            gradients = torch.stack([parameter.grad.flatten(1) for parameter in group["params"]])
            momentum = self.state[group["params"][0]].setdefault("momentum", torch.zeros_like(gradients))
            updates = _orthogonalise(gradients.lerp(momentum.lerp_(gradients, _FORGETTING), 1 - _FORGETTING))
            rate = group["lr"] * 0.2 * max(updates.shape[1:]) ** 0.5
            steps = updates.float().reshape(-1, *group["params"][0].shape).contiguous().unbind()
            torch._foreach_mul_(group["params"], 1 - _DECAY * group["lr"])
            torch._foreach_sub_(group["params"], steps, alpha=rate)


def _orthogonalise(matrices: Tensor) -> Tensor:
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonalise(matrices.mT).mT
    matrices = (matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)).to(PRECISION).contiguous()
    for _ in range(5):
        gram = matrices @ matrices.mT
        factor = torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        matrices = torch.baddbmm(matrices, factor, matrices, beta=3.4445)
    return matrices


class Learner:
    """A model on the device, with Muon for its hidden matrices and AdamW for the rest."""

    def __init__(self, model: nn.Module, checkpoint: Path, outputs: Collection[nn.Module] = ()) -> None:
        self.model, self._checkpoint = model.to(DEVICE), checkpoint
        hidden = [
            module.weight
            for module in model.modules()
            if isinstance(module, nn.Linear | nn.Conv2d) and len(module.weight) >= _NARROWEST and module not in outputs
        ]
        others = [parameter for parameter in model.parameters() if all(parameter is not weight for weight in hidden)]
        self._optimisers = [Muon(hidden), torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.0, fused=True)]

    def step(self, rate: float) -> None:
        nn.utils.clip_grad_norm_(self.model.parameters(), _LARGEST_GRADIENT)
        for optimiser in self._optimisers:
            for group in optimiser.param_groups:
                group["lr"] = rate
            optimiser.step()
            optimiser.zero_grad()

    def save(self, *position: float) -> None:
        states = [part.state_dict() for part in (self.model, *self._optimisers)]
        torch.save((position, states), self._checkpoint.with_suffix(".part"))
        self._checkpoint.with_suffix(".part").replace(self._checkpoint)

    def resume(self) -> tuple[float, ...] | None:
        """The position that was last saved."""
        if not self._checkpoint.exists():
            return None
        position, states = torch.load(self._checkpoint, map_location=DEVICE)
        for part, state in zip((self.model, *self._optimisers), states, strict=True):
            part.load_state_dict(state)
        return position
