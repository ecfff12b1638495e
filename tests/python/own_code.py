"""A second dispatcher and a second layer, right or with a fault. The case's name picks the fault."""

import itertools

import torch
import torch.distributed as dist
from my_moe import MyDispatcher, MyMoE, all_to_all
from torch.nn.functional import silu

import tokenyard
from tokenyard import adapters


class Padded(tokenyard.Dispatcher):
    """One copy of a token for each rank, replicas, shuffled and padded rows, and weights on the
    experts' side, whose sums are rounded before they travel."""

    def dispatch(self, x, ids, weights):
        homes = self.expert_rank.clone()
        if self.rank % 2:
            homes[self.replicas[:, 0]] = self.replicas[:, 1]
        ones = [1] * self.group.size()
        targets = torch.where(ids >= 0, homes[ids], -1)
        goes = targets == torch.arange(len(ones))[:, None, None]
        rank, token = goes.any(2).nonzero().T
        sent = goes.any(2).sum(1)
        way = sent.tolist(), all_to_all(sent, ones, ones).tolist()
        theirs = all_to_all(torch.where(goes[rank, token], ids[token], -1), *way)
        copy, slot = (theirs >= 0).nonzero().T
        room = len(copy) // 16 * 16 + 32
        place = torch.randperm(room)[: len(copy)]
        arrived = self.carry(x, token, way)
        rows = x.new_full((room, x.shape[1]), 77).index_put((place,), arrived[copy])
        experts = ids.new_full((room,), -1).index_put((place,), theirs[copy, slot])
        factors = all_to_all(weights[token], *way)[copy, slot, None]
        return rows, experts, (len(x), token, way, len(arrived), copy, place, factors)

    def carry(self, x, token, way):
        return all_to_all(x[token], *way)

    def combine(self, rows, handle):
        tokens, token, way, copies, copy, place, factors = handle
        terms = (rows[place] * factors).to(rows.dtype).float()
        parts = terms.new_zeros(copies, rows.shape[1]).index_add(0, copy, terms)
        back = all_to_all(parts.to(rows.dtype), *way[::-1]).float()
        sums = back.new_zeros(tokens, rows.shape[1]).index_add(0, token, back)
        return sums.to(rows.dtype)


class BlockFp8(Padded):
    wire = "fp8-block"
    differentiable = False
    fault = None

    def scales(self, blocks):
        return blocks.abs().amax(2, keepdim=True).clamp(min=1e-4) / 448

    def codes(self, scaled):
        return scaled.to(torch.float8_e4m3fn).float()

    def carry(self, x, token, way):
        blocks = x.float().unflatten(1, (-1, 16 if self.wire == "nvfp4" else 128))
        scales = self.scales(blocks)
        codes = all_to_all(self.codes(blocks / scales)[token], *way)
        theirs = all_to_all(scales[token], *way)
        if self.params.case == self.fault == "gpt-oss":
            theirs = theirs.transpose(0, 1).reshape(theirs.shape)
        if self.params.case == self.fault == "uniform":
            theirs = scales.max()
        return (codes * theirs).flatten(1).to(x.dtype)


class TensorFp8(BlockFp8):
    wire = "fp8-tensor"

    def scales(self, blocks):
        own = super().scales(blocks)
        return own.max().log2().ceil().exp2().expand_as(own) if len(own) else own


class Nvfp4(BlockFp8):
    wire = "nvfp4"

    def scales(self, blocks):
        own = super().scales(blocks) * 448 / 6
        whole = own.max() / 448 if len(own) else 1
        return super().codes(own / whole).clamp(min=2**-9) * whole

    def codes(self, scaled):
        steps = torch.tensor([0, 0.5, 1, 1.5, 2, 3, 4, 6])
        return steps[(scaled.abs()[..., None] - steps).abs().argmin(-1)] * scaled.sign()


class WrongStride(BlockFp8):
    fault = "gpt-oss"


class OneScale(TensorFp8):
    fault = "uniform"


DISPATCHER_FAULTS = {
    # case: the fault, and the cause that is given
    "bf16/one-token": ("an empty sender raises", "error"),
    "bf16/one-receiver": ("an empty receiver returns zeros", "zeroed"),
    "bf16/large-batch": ("offsets wrap at 2^24 elements", "missing-contribution"),
    "bf16/masked-ids": ("-1 is the last expert", None),
    "bf16/repeated-ids": ("an id that repeats is sent once", "missing-contribution"),
    "bf16/skewed": ("padding is added with the weight 0", "padding-leak"),
    "bf16/leftovers": ("rows of the last call stay", "extra-contribution"),
    "bf16/every-rank": ("a scale is applied again", "scaled"),
    "bf16/hidden-264": ("the tail of a row is lost", "tail-lost"),
    "bf16/three-layers": ("all handles are the last", None),
    "bf16/400-rounds": ("one sum in 300 is raced", None),
    "bf16/hot-expert": ("an expert has room for 24 rows", "missing-contribution"),
    "bf16/crowded-expert": ("counts are kept in BF16", "missing-contribution"),
    "bf16/many-tokens": ("tokens are numbered in blocks of 256", None),
    "bf16/long-batch": ("tokens past the 64th are lost", "zeroed"),
    "bf16/many-experts": ("ids are kept in FP16", "wrong-index"),
    "bf16/uniform": ("the sum is kept in BF16", "narrow-accumulation"),
    "bf16/hidden-128": ("the sum is cut off", "truncation"),
    "bf16/top-1": ("the sum stays FP32", "wrong-type"),
    "f32/uniform": ("the sum is rounded to BF16", "wrong-type"),
    "bf16/shuffled-experts": ("experts are taken to be in blocks", None),
    "bf16/degenerate-values": ("a row of zeros is padding", "missing-contribution"),
    "bf16/odd-weights": ("a weight of 0 or less is no slot", "missing-contribution"),
    "bf16/edge-values": ("NaNs become zeros", "nan-lost"),
    "bf16/strided": ("tokens are taken to be contiguous", None),
    "gradients/uniform": ("the weights get no gradient", None),
    "gradients/skewed": ("the rows' gradient is divided by the ranks", "scaled"),
}


def with_gradient_times(values, factor):
    return values * factor + (values * (1 - factor)).detach() if factor != 1 else values


def fault_of(params, faults):
    return faults.get(f"{params.variant.partition('/')[2]}/{params.case}", [""])[0]


class FaultyDispatcher(MyDispatcher):
    def __init__(self):
        self.fault = fault_of(self.params, DISPATCHER_FAULTS)
        self.calls, self.last = itertools.count(1), None

    def spoil_inputs(self, x, ids, weights):
        match self.fault:
            case "an empty sender raises":
                x.max()
            case "-1 is the last expert":
                ids = ids % len(self.expert_rank)
            case "an id that repeats is sent once":
                seen = (ids[:, :, None] == ids[:, None]).tril(-1).any(2)
                ids = ids.masked_fill(seen, -1)
            case "tokens are numbered in blocks of 256":
                x = x[torch.arange(len(x)) % 256]
            case "experts are taken to be in blocks":
                self.expert_rank = self.expert_rank.sort().values
            case "a weight of 0 or less is no slot":
                ids = ids.masked_fill(weights <= 0, -1)
            case "tokens are taken to be contiguous":
                x = x.as_strided(x.shape, (x.shape[1], 1))
            case "the weights get no gradient":
                weights = weights.detach()
        return x, ids, weights

    def dispatch(self, x, ids, weights):
        rows, experts, handle = super().dispatch(*self.spoil_inputs(x, ids, weights))
        place, last, self.last = (
            torch.arange(len(rows)),
            self.last,
            (rows, experts, handle),
        )
        match self.fault:
            case "offsets wrap at 2^24 elements":
                experts = experts.masked_fill(place * rows.shape[1] >= 2**24, -1)
            case "rows of the last call stay" if last and len(last[0]) > len(rows):
                rows = torch.cat([rows, last[0][len(rows) :]])
                experts = torch.cat([experts, last[1][len(experts) :]])
            case "the tail of a row is lost":
                rows[:, 256:] = 0
            case "an expert has room for 24 rows":
                before = (experts[:, None] == experts).tril(-1).sum(1)
                experts = experts.masked_fill(before >= 24, -1)
            case "counts are kept in BF16":
                count = int(torch.tensor(len(rows)).bfloat16())
                experts = experts.masked_fill(place >= count, -1)
            case "ids are kept in FP16":
                experts = experts.half()
            case "a row of zeros is padding":
                experts = experts.masked_fill(~rows.any(1), -1)
            case "padding is added with the weight 0":
                rows, experts = (
                    torch.cat([rows, x[:1]]),
                    torch.cat([experts, ids.new_full((len(x[:1]),), -1)]),
                )
        return rows, experts.long(), handle

    def combine(self, rows, handle):
        if self.fault == "all handles are the last":
            handle = (handle[0], self.last[2][1], *handle[2:])
        if self.fault == "the rows' gradient is divided by the ranks":
            rows = with_gradient_times(rows, 1 / self.group.size())
        shape, token, weights, sent, received = handle
        terms = all_to_all(rows[: sum(received)], received, sent) * weights[:, None]
        y = terms.new_zeros(shape).index_add(0, token, terms)
        match self.fault:
            case "an empty receiver returns zeros" if len(rows) == 0:
                y = y * 0
            case "padding is added with the weight 0" if len(y):
                y[0] += 0 * rows[-1]
            case "a scale is applied again":
                y = y * 2.5
            case "one sum in 300 is raced" if next(self.calls) == 300:
                y[0, :2] += 1
            case "tokens past the 64th are lost":
                y[64:] = 0
            case "the sum is kept in BF16":
                y = rows.new_zeros(shape)
                for own, term in zip(token, terms, strict=True):
                    y[own] += term.to(rows.dtype)
            case "the sum is cut off":
                y = (y.view(torch.int32) & -65536).view(torch.float32)
            case "the sum stays FP32":
                return y
            case "the sum is rounded to BF16":
                y = y.bfloat16()
            case "NaNs become zeros":
                y = y.nan_to_num()
        return y.to(rows.dtype)


LAYER_FAULTS = {
    "bf16/deepseek-v3": ("one slot is lost", "missing-contribution"),
    "gradients/deepseek-v3": ("one slot is doubled", "doubled-contribution"),
    "bf16/gpt-oss": ("one slot has 0.8 of its weight", "wrong-weight"),
    "bf16/long-batch": ("tokens past the 64th are lost", None),
    "bf16/many-experts": ("experts past the 32nd score nothing", None),
    "bf16/uniform": ("the scale is applied twice", None),
    "bf16/skewed": ("dropped groups have the key 0", None),
    "bf16/256-experts": ("a group is valued by its best", None),
    "bf16/hot-expert": ("the shared expert counts on each rank", None),
    "bf16/every-rank": ("the bias escapes the weight", None),
    "bf16/all-local": ("nothing is clamped", None),
    "bf16/degenerate-values": ("ties break anew", "unstable-ties"),
    "bf16/edge-values": ("a NaN spreads", "padding-leak"),
    "bf16/one-token": ("the capacity exceeds the tokens", "error"),
    "f32/uniform": ("one slot has 0.999 of its weight", None),
    "gradients/uniform": ("the experts' gradients are times the ranks", "scaled"),
    "gradients/skewed": ("the router's gradient is divided by the ranks", None),
    "gradients/recomputed": ("a second pass has other weights", None),
}


class RichMoE(MyMoE):
    """DeepSeek-V3's router and shared expert, with biases and a clamp."""

    def __init__(self, weights, top_k, fault):
        super().__init__(weights.router, weights.up, weights.down, top_k)
        self.given, self.fault, self.passes = weights, fault, 0

    def route(self, x):
        scores = (x.float() @ self.router.float().T).sigmoid()
        keys = scores + self.given.score_bias
        if self.fault == "ties break anew":
            keys = keys + (scores.std(1, keepdim=True) < 0.01) * torch.rand_like(keys)
        if self.fault == "experts past the 32nd score nothing":
            keys[:, 32:] = -9
        keys = keys.nan_to_num().unflatten(1, (4, keys.shape[1] // 4))
        best = keys.topk(1 if self.fault == "a group is valued by its best" else 2)
        dropped = best.values.sum(2).topk(2, largest=False).indices[..., None]
        floor = 0 if self.fault == "dropped groups have the key 0" else -torch.inf
        keys = keys.scatter(1, dropped.expand(-1, -1, keys.shape[2]), floor)
        ids = keys.flatten(1).topk(self.top_k).indices
        weights = scores.gather(1, ids)
        weights = weights / (weights.sum(1, keepdim=True) + 1e-20) * 2.5
        factors = torch.ones_like(weights)
        match self.fault.split():
            case ["one", "slot", "is", how] if dist.get_rank() == 1:
                factors[2, -1] = 0 if how == "lost" else 2
            case ["one", "slot", "has", share, *_] if dist.get_rank() == 1:
                factors[2, -1] = float(share)
            case ["the", "scale", *_]:
                factors *= 2.5
            case ["the", "router's", *_]:
                weights = with_gradient_times(weights, 1 / dist.get_world_size())
            case ["a", "second", *_]:
                self.passes += 1
                factors *= 2 - self.passes % 2
        self.ids, self.weights = ids, weights * factors
        return ids, self.weights

    def mlp(self, wide, down):
        limit = torch.inf if self.fault == "nothing is clamped" else 7
        gate, up = wide.chunk(2, 1)
        return (silu(gate.clamp(max=limit)) * up.clamp(-limit, limit)) @ down

    def expert(self, rows, local):
        own, down = self.first + local, self.down[local]
        if self.fault == "the experts' gradients are times the ranks":
            down = with_gradient_times(down, dist.get_world_size())
        wide = rows @ self.up[local] + self.given.up_bias[own]
        return self.mlp(wide, down) + self.given.down_bias[own]

    def forward(self, x):
        if self.fault == "the capacity exceeds the tokens":
            x.topk(4, dim=0)
        shared = self.mlp(x @ self.given.shared_up[0], self.given.shared_down[0])
        y = super().forward(x) + shared
        match self.fault:
            case "tokens past the 64th are lost":
                y[64:] = 0
            case "the shared expert counts on each rank":
                y = y + shared * (dist.get_world_size() - 1)
            case "the bias escapes the weight":
                rest = self.given.down_bias[self.ids] * (1 - self.weights[..., None])
                y = y + rest.sum(1).to(y.dtype)
            case "a NaN spreads":
                y = y + 0 * x.sum()
        return y


class RichLayer(tokenyard.Layer):
    options = dict(  # noqa: C408, RUF012
        score="sigmoid", scale=2.5, groups=4, top_groups=2, group_keys=2, score_bias=True,
        shared_experts=2, expert_bias=True, limit=7,
    )  # fmt: skip
    faults = {}  # noqa: RUF012

    def build(self, weights):
        return RichMoE(weights, self.params.top_k, fault_of(self.params, self.faults))


class FaultyLayer(RichLayer):
    faults = LAYER_FAULTS


def __getattr__(family):
    """`own_code:gpt_oss` is that block of transformers."""
    if family.startswith("_"):
        raise AttributeError(family)
    return type(family, (adapters.Transformers,), {"like": family})
