"""ESM-2's forward pass with 8-bit matrix products: about twice the stock speed on a CPU."""

from dataclasses import dataclass
from typing import Any, Self

import torch
from torch import Tensor
from torch.nn.functional import layer_norm
from transformers import AutoTokenizer, EsmForMaskedLM

AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"
MODEL = "facebook/esm2_t30_150M_UR50D"
HEADS, WIDTH = 20, 640
HEAD_WIDTH = WIDTH // HEADS
# Attention scores of this many heads stay in the processor's cache.
_HEADS_AT_ONCE = 2


def _quantise(values: Tensor) -> tuple[Tensor, Tensor]:
    scale = values.abs().amax(-1, keepdim=True).clamp_min(1e-8) / 127
    return (values * (1 / scale)).round().to(torch.int32).to(torch.int8), scale


@dataclass(frozen=True)
class _Linear:
    weight: Tensor
    scale: Tensor
    bias: Tensor

    @classmethod
    def of(cls, *layers: Any, norm: Any = None) -> Self:
        weight = torch.cat([layer.weight for layer in layers]).detach()
        bias = torch.cat([layer.bias for layer in layers]).detach()
        if norm is not None:  # folded in, so that what gets quantised has unit variance
            weight, bias = weight * norm.weight.detach(), bias + weight @ norm.bias.detach()
        weight, scale = _quantise(weight)
        return cls(weight.t(), scale.t(), bias)

    def __call__(self, inputs: tuple[Tensor, Tensor]) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The integer product and what `_restore` needs, left for the next step to fuse."""
        return torch._int_mm(inputs[0], self.weight), inputs[1], self.scale, self.bias


def _restore(product: Tensor, rows: Tensor, columns: Tensor, bias: Tensor) -> Tensor:
    return product.float() * rows * columns + bias


@torch.compile(dynamic=True)
def _add_and_norm(state: Tensor, *update: Tensor) -> tuple[Tensor, tuple[Tensor, Tensor]]:
    state = state + _restore(*update)
    return state, _quantise(layer_norm(state, (WIDTH,)))


@torch.compile(dynamic=True)
def _rotate(cos: Tensor, sin: Tensor, *projected: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Rotary position encoding of queries and keys, whose halves `_halves_apart` laid out."""
    left, right, value = _restore(*projected).view(-1, 3, WIDTH).unbind(1)
    rotated = left * cos - right * sin, right * cos + left * sin
    return rotated[0].bfloat16(), rotated[1].bfloat16(), value.bfloat16()


@torch.compile(dynamic=True)
def _merge_heads(heads: Tensor) -> tuple[Tensor, Tensor]:
    return _quantise(heads.float())


@torch.compile(dynamic=True)
def _activate(*projected: Tensor) -> tuple[Tensor, Tensor]:
    """GELU, with a polynomial for the normal distribution that is within 0.001 of it."""
    values = _restore(*projected)
    near = values.clamp(-3.4, 3.4)
    square = near * near
    odd = 0.00729799728 + square * (-0.000477262627 + square * 1.28031287e-05)
    odd = 0.39670024 + square * (-0.0619601333 + square * odd)
    return _quantise(values * (0.5 + near * odd))


def _attend(left: Tensor, right: Tensor, value: Tensor) -> Tensor:
    halves = [
        half.view(-1, 2, HEADS, HEAD_WIDTH // 2).permute(1, 2, 0, 3) for half in (left, right)
    ]
    query, key = torch.cat(halves, -1)
    key = key.transpose(1, 2)
    value = value.view(-1, HEADS, HEAD_WIDTH).transpose(0, 1).contiguous()
    heads = torch.empty_like(value)
    for first in range(0, HEADS, _HEADS_AT_ONCE):
        some = slice(first, first + _HEADS_AT_ONCE)
        torch.bmm(torch.bmm(query[some], key[some]).softmax(-1), value[some], out=heads[some])
    return heads.transpose(0, 1).reshape(-1, WIDTH)


def _halves_apart(project: _Linear) -> _Linear:
    """Order the outputs as first halves of query and key heads, second halves, then values."""
    halves = torch.arange(2 * WIDTH).view(-1, 2, HEAD_WIDTH // 2).transpose(0, 1).flatten()
    order = torch.cat([halves, torch.arange(2 * WIDTH, 3 * WIDTH)])
    factor = torch.where(order < WIDTH, HEAD_WIDTH**-0.5, 1.0)
    weight = project.weight.t()[order].t()
    return _Linear(weight, project.scale[:, order] * factor, project.bias[order] * factor)


class Esm:
    def __init__(self) -> None:
        self.stock: Any = EsmForMaskedLM.from_pretrained(MODEL).eval()
        self.vocabulary: dict[str, int] = AutoTokenizer.from_pretrained(MODEL).get_vocab()
        self._layers = []
        for layer in self.stock.esm.encoder.layer:
            heads = layer.attention.self
            project = _Linear.of(
                heads.query, heads.key, heads.value, norm=layer.attention.LayerNorm
            )
            self._layers.append(
                (
                    _halves_apart(project),
                    _Linear.of(layer.attention.output.dense),
                    _Linear.of(layer.intermediate.dense, norm=layer.LayerNorm),
                    _Linear.of(layer.output.dense),
                )
            )

    @torch.inference_mode()
    def __call__(self, tokens: list[str]) -> Tensor:
        """A row a token: the last layer's embedding, then each amino acid's log-probability."""
        ids = torch.tensor([[self.vocabulary[token] for token in tokens]])
        state = self.stock.esm.embeddings(ids, attention_mask=torch.ones_like(ids))[0]
        frequencies = 10000 ** (-torch.arange(0, HEAD_WIDTH, 2) / HEAD_WIDTH)
        angles = torch.outer(torch.arange(len(tokens)), frequencies.repeat(2 * HEADS))
        cos, sin = angles.cos(), angles.sin()
        normed = _quantise(layer_norm(state, (WIDTH,)))
        for project, mix, widen, narrow in self._layers:
            heads = _attend(*_rotate(cos, sin, *project(normed)))
            state, normed = _add_and_norm(state, *mix(_merge_heads(heads)))
            state, normed = _add_and_norm(state, *narrow(_activate(*widen(normed))))
        embedding = self.stock.esm.encoder.emb_layer_norm_after(state)
        logits = self.stock.lm_head(embedding)[:, [self.vocabulary[a] for a in AMINO_ACIDS]]
        return torch.cat([embedding, logits.log_softmax(-1)], -1)
