"""The frameworks' flags, read from their wheels without importing them.

TensorRT-LLM is left out, as PyPI has no wheel of it.
"""

import ast
import enum
import itertools
from types import SimpleNamespace

import pytest
import wheels
from test_protocol_names import PHASES, chosen, values_of

pytestmark = pytest.mark.filterwarnings("ignore")


def tree(wheel, path):
    return ast.parse((wheels.unpacked(wheel) / path).read_text())


def named(module, name):
    """The definition of a function, a class, a variable or a field."""
    (node,) = (
        node
        for node in ast.walk(module)
        if isinstance(node, ast.FunctionDef | ast.ClassDef)
        and node.name == name
        or isinstance(node, ast.Assign)
        and ast.unparse(node.targets[0]) == name
        or isinstance(node, ast.AnnAssign)
        and ast.unparse(node.target) == name
    )
    return node


def strings(node):
    return {
        own.value
        for own in ast.walk(node)
        if isinstance(own, ast.Constant) and isinstance(own.value, str)
    }


def literals(module, *names):
    return {
        value
        for name in names
        for node in ast.walk(named(module, name))
        if isinstance(node, ast.Subscript) and ast.unparse(node.value) == "Literal"
        for value in strings(node)
    }


def run(module, *names, **scope):
    """Those definitions alone, with `scope` for all that they use."""
    for name in names:
        exec(ast.unparse(named(module, name)), scope)  # noqa: S102
    return scope[names[-1]]


def vllm():
    fused = named(tree("vllm", "vllm/config/kernel.py"), "NATIVE_MEGA_MOE_BACKENDS")
    parallel = tree("vllm", "vllm/config/parallel.py")
    return literals(parallel, "All2AllBackend") | strings(fused)


def sglang():
    fields = tree("sglang", "sglang/srt/arg_groups/fields/exec_.py")
    # The mode `auto` is what `deepep` means, and as a name it is vLLM's.
    return literals(fields, "moe_a2a_backend", "deepep_mode") - {"auto"}


def megatron():
    config = tree("megatron-core", "megatron/core/transformer/transformer_config.py")
    fused = {
        value
        for node in ast.walk(config)
        if isinstance(node, ast.Compare)
        and ast.unparse(node.left) == "self.moe_megakernel_backend"
        for value in strings(node)
    }
    return fused | literals(
        config,
        "moe_token_dispatcher_type",
        "moe_flex_dispatcher_backend",
        "inference_moe_token_dispatcher_type",
    )


def torchtitan():
    files = ("models/common/moe/token_dispatcher.py", "config/transform/dist_moe.py")
    return {
        node.name
        for file in files
        for node in tree("torchtitan", f"torchtitan/{file}").body
        if isinstance(node, ast.ClassDef)
        and node.name.endswith(("Dispatcher", "Transform"))
        and "ABC" not in map(ast.unparse, node.bases)
    }


@pytest.mark.parametrize(
    ("framework", "read"),
    [
        ("vLLM", vllm),
        ("SGLang", sglang),
        ("Megatron-core", megatron),
        ("torchtitan", torchtitan),
    ],
)
def test_each_value_is_on_the_page_and_is_a_protocol_or_knowingly_refused(
    framework, read
):
    page = values_of(framework)
    assert read() == set(page)
    for name, protocols in page.items():
        assert chosen(name, PHASES["prefill"]) in (protocols or [None]), name


def test_deepep_goes_by_the_phase_as_sglangs_default_mode_does():
    fields = tree("sglang", "sglang/srt/arg_groups/fields/exec_.py")
    module = tree("sglang", "sglang/srt/layers/moe/utils.py")
    # Its methods name their own class.
    modes = run(module, "DeepEPMode", Enum=enum.Enum, DeepEPMode=None)
    default = modes(named(fields, "deepep_mode").value.value)
    for phase in ("decode", "prefill"):
        mode = default.resolve(is_extend_in_batch=phase == "prefill").value
        assert chosen("deepep", PHASES[phase]) == "deepep-" + mode.replace("_", "-")


def test_auto_picks_what_vllms_own_functions_pick():
    parallel = tree("vllm", "vllm/config/parallel.py")
    model_objects = run(
        tree("vllm", "vllm/config/vllm.py"),
        "_ONE_SIDED_SUPPORTED_TOP_K",
        "_has_heterogeneous_moe_layers",
        "_one_sided_model_unsupported_reason",
        torch=SimpleNamespace(bfloat16="bf16", float16="fp16"),
    )
    quantizations = {
        "bf16": None,
        "fp16": None,
        "fp8": "fp8",
        "nvfp4": "modelopt_fp4",
        "mxfp4": "mxfp4",
        "mxfp8": "modelopt_mxfp8",
    }

    def theirs(gpu, nodes, dtype, top_k):
        prefers = run(
            parallel,
            "_prefers_one_sided_all2all",
            _is_gb200_gb300_or_vr200=lambda: gpu in ("gb200", "gb300"),
            _is_hgx_b200_or_b300=lambda: gpu in ("b200", "b300"),
        )
        job = SimpleNamespace(
            enable_expert_parallel=True,
            enable_elastic_ep=False,
            nnodes=nodes,
            data_parallel_size=8 * nodes,
            data_parallel_size_local=8,
            distributed_executor_backend="mp",
        )
        model = SimpleNamespace(
            hf_text_config=None,
            get_num_experts_per_tok=lambda: top_k,
            dtype=dtype,
            quantization=quantizations[dtype],
            model_arch_config=SimpleNamespace(
                quantization_config={"weight_block_size": [128, 128]}
            ),
        )
        return prefers(job) and not model_objects(model)

    gpus = ("a100", "h100", "h200", "b200", "b300", "gb200", "gb300")
    for gpu, nodes, dtype, top_k in (
        *itertools.product(gpus, (1, 2), quantizations, [8]),
        *itertools.product(["b200"], [1], ["fp8"], range(1, 33)),
    ):
        settings = {
            "cluster": {"topology": gpu, "nodes": nodes},
            "model.expert_dtype": dtype,
            "model.top_k": top_k,
        }
        assert chosen("auto", settings) == (
            "mnnvl-one-sided"
            if theirs(gpu, nodes, dtype, top_k)
            else "allgather-reducescatter"
        ), settings
