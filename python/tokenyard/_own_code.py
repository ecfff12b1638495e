"""The two kinds of backend that belong to no library: a dispatcher, and a whole layer."""

from collections.abc import Callable, Collection, Mapping
from contextvars import ContextVar
from typing import Any, Literal

from tokenyard._backend import Declarations
from tokenyard._result import Fields

Tensor = Any

CASE: ContextVar[Mapping[str, Any]] = ContextVar("CASE")
"""The attributes of the objects that are made for the current case."""


class OwnCode(Declarations):
    """A new one is made for each case. Its first four attributes are set before `__init__` runs.

    The others are declarations, which are read from the class.
    """

    group: Any
    """The process group of all ranks."""
    rank: int
    expert_rank: Tensor
    """[experts], int64: the rank that holds each expert."""
    params: Fields
    """The case: its sizes, such as `hidden`, `top_k` and `max_tokens`, and its features."""

    dtypes: Collection[Literal["bf16", "f16", "f32"]] = ("bf16", "f16", "f32")
    """The types of tokens that it takes."""
    differentiable: bool | None = None
    """Whether its gradients are checked. By default they are, if any reach the tokens."""

    def __new__(cls, *_: Any, **__: Any) -> Any:
        made = super().__new__(cls)
        vars(made).update(CASE.get({}))
        return made


class Dispatcher(OwnCode):
    """Sends tokens to their experts' ranks and brings the results back, in any way it likes."""

    operations = ("dispatcher.dispatch", "dispatcher.combine", "dispatcher.backward")

    replicas: Tensor
    """[n, 2]: an expert, and another rank that holds it. Using them is up to the dispatcher."""

    wire: Literal["none", "fp8-tensor", "fp8-block", "nvfp4"] = "none"
    """What tokens are quantized to on their way. `dispatch` returns them dequantized."""
    wire_block: int | None = None
    """The values that share a scale, if not 128 in FP8 or 16 in NVFP4."""
    accumulator: Literal["f32", "narrow"] = "f32"
    """With "narrow", a token's sum may be rounded to the tokens' type at every step."""
    output: Literal["x", "f32"] = "x"
    """The type that `combine` returns."""
    placement: Literal["blocks", "round-robin"] = "blocks"
    """That of most cases. One that takes no other lists "any_placement" as unsupported."""

    def dispatch(
        self, x: Tensor, ids: Tensor, weights: Tensor
    ) -> tuple[Tensor, Tensor, Any]:
        """Takes [tokens, hidden], and [tokens, top_k] twice. An id of -1 is no expert.

        Returns a row for each (token, slot) that arrives, in any order; each row's global expert id,
        which is negative for padding; and a handle.
        """
        raise NotImplementedError("a Dispatcher needs a method dispatch")

    def combine(self, rows: Tensor, handle: Any) -> Tensor:
        """Takes the experts' outputs in that order, and returns each token's weighted sum."""
        raise NotImplementedError("a Dispatcher needs a method combine")


class Layer(OwnCode):
    """A whole MoE layer, which takes this rank's [tokens, hidden] and returns the same."""

    operations = ("layer.forward", "layer.backward")

    like: str | None = None
    """What it computes: a `model_type` of transformers, or the path of a config.json."""
    options: Mapping[str, Any] = {}
    """Or else, or on top of that, the parameters of the contract `layer`. Without either it is
    Mixtral's."""
    reduces_gradients: bool = False
    """Whether it sums over the ranks the gradients of the weights that all of them hold."""

    def build(self, weights: Fields) -> Callable[[Tensor], Any]:
        """From the weights of all experts to this rank's module, or to a function.

        Its parameters may be any copies of their elements: sliced, transposed, joined or cast.
        """
        raise NotImplementedError("a Layer needs a method build")
