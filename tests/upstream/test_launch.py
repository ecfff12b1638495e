"""The scripts of --emit are run with programs that only record their arguments, and those are held
to the projects' parsers. Megatron's is run; the others are read without importing them.

PyPI has no wheel of TensorRT-LLM, so only its expert map and its scripts' own logic are checked.
"""

import ast
import csv
import functools
import json
import os
import re
import shlex
import subprocess
import sys

import pytest
import wheels
import yaml
from test_frameworks import literals, named, strings, tree

RECORDER = """import json, os, pathlib, sys
words = [os.path.basename(sys.argv[0]), *sys.argv[1:]]
read = {b: pathlib.Path(b).read_text() for a, b in zip(words, words[1:]) if a in ("-c", "--config")}
print(json.dumps([words, dict(os.environ), list(read.values())]))
"""
PROGRAMS = "sglang vllm vllm-router trtllm-serve trtllm-llmapi-launch torchrun python3"
VARIABLES = {
    "MODEL": "/models/it's $(ours)",
    "MEGATRON": "/src/Megatron LM",
    "MASTER_ADDR": "first",
    "NODE_ADDR": "own",
    "NODE_RANK": "1",
    "SLURM_NTASKS": "16",
    "URL": "http://router:8000",
    "PREFILL_WORKERS": "a:8100 b:8200",
    "DECODE_WORKERS": "c:8100",
    "AGGREGATED_WORKERS": "a:8100 b:8100",
}


def tokenyard(*words, cwd=None):
    command = [sys.executable, "-m", "tokenyard", *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True, check=False, cwd=cwd)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def emit(tmp_path):
    """Gives each script's words, the variables that it exports, its YAML and what it prints last."""
    for name in PROGRAMS.split():
        (tmp_path / name).write_text(f"#!{sys.executable}\n{RECORDER}")
        (tmp_path / name).chmod(0o755)
    given = {**VARIABLES, "PATH": f"{tmp_path}:{os.environ['PATH']}"}

    def run(script):
        printed = subprocess.check_output([script], env=given, text=True).splitlines()
        words, variables, read = json.loads(printed[0])
        exported = set(variables) - set(given) - {"PWD", "SHLVL", "_", "LC_CTYPE"}
        exported = {name: variables[name] for name in exported}
        return words, exported, [yaml.safe_load(text) for text in read], printed[-1]

    def files(scenario, *settings):
        if isinstance(scenario, dict):
            (tmp_path / "our scenario.yaml").write_text(json.dumps(scenario))
            scenario = tmp_path / "our scenario.yaml"
        settings = [f"--set={own}" for own in settings]
        tokenyard("simulate", scenario, *settings, "--emit", tmp_path / "out")
        return {own.stem: run(own) for own in (tmp_path / "out").glob("*.sh")}

    return files


def added_flags(*modules):
    """Each flag of an add_argument, with its choices if they are spelled out there."""
    flags = {}
    for node in (node for module in modules for node in ast.walk(module)):
        if isinstance(node, ast.Call) and ast.unparse(node.func).endswith(
            "add_argument"
        ):
            lists = [own.value for own in node.keywords if own.arg == "choices"]
            choices = (
                strings(lists[0]) if lists and isinstance(lists[0], ast.List) else None
            )
            for name in node.args:
                flags[re.sub(r"^f|'|\{prefix\}", "", ast.unparse(name))] = choices
    return flags


def fields(module, name):
    body = named(module, name).body
    return {ast.unparse(own.target) for own in body if isinstance(own, ast.AnnAssign)}


@functools.cache
def sglang_flags():
    choices = tree("sglang", "sglang/srt/arg_groups/choices.py")
    lists = {
        ast.unparse(own.targets[0]): own.value
        for own in choices.body
        if isinstance(own, ast.Assign)
    }
    lists["KV_CACHE_DTYPE_CHOICES"] = named(choices, "BUILT_IN_KV_CACHE_DTYPES")
    flags = {}
    for file in (wheels.unpacked("sglang") / "sglang/srt/arg_groups/fields").glob(
        "*.py"
    ):
        for node in ast.walk(ast.parse(file.read_text())):
            text = (
                ast.unparse(node.annotation) if isinstance(node, ast.AnnAssign) else ""
            )
            if not text.startswith("A[") or "no_cli=True" in text:
                continue
            values = strings(node.annotation.slice.elts[0])
            for own in ast.walk(node):
                if isinstance(own, ast.keyword) and own.arg == "choices":
                    values = strings(lists.get(ast.unparse(own.value), own)) or values
            flags["--" + node.target.id.replace("_", "-")] = values
    policies = named(
        tree("sglang", "sglang/srt/eplb/eplb_algorithms/__init__.py"), "EplbAlgorithm"
    )
    flags["--eplb-algorithm"] = {own.targets[0].id for own in policies.body}
    return flags


@functools.cache
def vllm_flags():
    def config(name):
        return tree("vllm", f"vllm/config/{name}.py")

    def keys(module, name, **values):
        return dict.fromkeys(fields(config(module), name)) | values

    front = tree("vllm", "vllm/entrypoints/common/cli_args.py")
    flags = added_flags(tree("vllm", "vllm/engine/arg_utils.py"), front)
    flags |= {f"--{own}": None for own in fields(front, "FrontendArgs")}
    flags["--no-enable-prefix-caching"] = flags["--enable-prefix-caching"]
    modes = named(config("compilation"), "CUDAGraphMode").body
    values = {
        "--all2all-backend": literals(config("parallel"), "All2AllBackend"),
        "--moe-backend": literals(config("kernel"), "InTreeMoEBackend"),
        "--kv-cache-dtype": literals(config("cache"), "CacheDType"),
        "--eplb-config": keys("parallel", "EPLBConfig"),
        "--compilation-config": keys(
            "compilation",
            "CompilationConfig",
            cudagraph_mode={
                own.targets[0].id for own in modes if isinstance(own, ast.Assign)
            },
        ),
        "--speculative-config": keys(
            "speculative",
            "SpeculativeConfig",
            method=literals(config("speculative"), "MTPModelTypes"),
        ),
        "--kv-transfer-config": keys(
            "kv_transfer",
            "KVTransferConfig",
            kv_role=literals(config("kv_transfer"), "KVProducer", "KVConsumer"),
            kv_connector=strings(
                tree("vllm", "vllm/distributed/kv_transfer/kv_connector/factory.py")
            ),
        ),
    }
    return {name: values.get(name, own) for name, own in flags.items()}


@functools.cache
def flags_in(wheel, *files):
    return added_flags(*(tree(wheel, file) for file in files))


def parser_of(words):
    match words:
        case ["sglang", "serve", *_]:
            return sglang_flags()
        case ["vllm", "serve", *_]:
            return vllm_flags()
        case ["vllm", "bench", "serve", *_]:
            return flags_in(
                "vllm",
                "vllm/benchmarks/serve.py",
                "vllm/benchmarks/datasets/datasets.py",
            )
        case ["vllm-router", *_]:
            return flags_in("vllm-router", "vllm_router/router_args.py")
        case ["python3", "-m", "sglang_router.launch_router", *_]:
            return flags_in("sglang-router", "sglang_router/router_args.py")
        case ["python3", "-m", "sglang.benchmark.server_traffic", *_]:
            return flags_in(
                "sglang",
                "sglang/benchmark/options.py",
                "sglang/benchmark/traffic_args.py",
            )
    raise AssertionError(f"no parser for {words}")


def faults(words):
    def wrong(name, value, known):
        if name not in known:
            return [name]
        if isinstance(known[name], dict):
            return [
                own
                for pair in json.loads(value).items()
                for own in wrong(*pair, known[name])
            ]
        return [f"{name} {value}"] if known[name] and value not in known[name] else []

    pairs = zip(words, [*words[1:], None], strict=True)
    return [
        own
        for pair in pairs
        if pair[0].startswith("--")
        for own in wrong(*pair, parser_of(words))
    ]


@functools.cache
def variables_of(engine):
    files = {
        "sglang": (
            "sglang/srt/environ.py",
            "sglang/srt/layers/moe/token_dispatcher/moriep.py",
        ),
        "vllm": ("vllm/envs.py",),
    }
    text = "".join((wheels.unpacked(engine) / own).read_text() for own in files[engine])
    return set(re.findall(r"\w+", text))


def value(words, flag):
    return words[words.index(flag) + 1]


def deployment(engine, gpu="h200", protocol=None, sections=None, **serving):
    load = {
        "input_tokens": 1000,
        "output_tokens": 100,
        "spread": 0.2,
        "concurrency": 16,
    }
    return {
        "model": "deepseek-v3",
        "cluster": {"topology": gpu},
        **({"exchange": {"protocol": protocol}} if protocol else {}),
        **(sections or {}),
        "serving": {"engine": engine, "requests": load, **serving},
    }


WIDE = {"data": 16, "expert": 16}
POOLS = {
    "prefill": {"workers": 2, "parallel": WIDE},
    "decode": {"parallel": WIDE, "placement": {"redundant": 32}},
    "speculation": {"draft_tokens": 2},
    "kv_dtype": "fp8",
}
FP4 = {"model": {"base": "deepseek-v3", "expert_dtype": "mxfp4"}}
LAYOUTS = {
    "pools": {"protocol": "deepep", "micro_batches": 2, **POOLS},
    "tensor": {
        "workers": 2,
        "parallel": {"tensor": 8, "expert": 1},
        "kv_cache": "9 GB",
    },
    "pipeline": {"parallel": {"tensor": 8, "pipeline": 2}, "cuda_graphs": False},
    "default": {"parallel": WIDE, "max_running_requests": 16 * 600},
    "v2": {"protocol": "deepep-v2", "parallel": WIDE},
    "one-sided": {"gpu": "gb200", "protocol": "mnnvl-one-sided", "parallel": WIDE},
    "mega": {"gpu": "gb200", "protocol": "mega-moe", "parallel": WIDE, "sections": FP4},
    "mori": {"gpu": "mi355x", "protocol": "mori", **POOLS},
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("engine", ["sglang", "vllm"])
def test_each_flag_value_and_variable_is_the_engines(emit, engine, layout):
    scripts = emit(deployment(engine, **LAYOUTS[layout]))
    assert len(scripts) >= 2
    for name, (words, exported, *_) in scripts.items():
        assert faults(words) == []
        assert set(exported) <= variables_of(engine)
        assert name == "router" or VARIABLES["MODEL"] in words


def test_a_wrong_flag_value_or_key_is_found():
    for command, *words in (
        ("sglang serve", "--enable-dp-attentions"),
        ("sglang serve", "--disable-cuda-graph"),
        ("sglang serve", "--moe-a2a-backend", "deepep_low_latency"),
        ("sglang serve", "--kv-cache-dtype", "fp7"),
        ("vllm serve", "--all2all-backend", "deepep"),
        ("vllm serve", "--eplb-config", '{"redundant": 1}'),
        ("vllm serve", "--kv-transfer-config", '{"kv_role": "prefill"}'),
        ("vllm-router", "--policy", "in_turn"),
    ):
        assert len(faults([*command.split(), *words])) == 1, words


@pytest.mark.parametrize("engine", ["sglang", "trtllm"])
def test_the_map_copies_each_layers_own_popular_expert_most(emit, tmp_path, engine):
    dense, layers = 3, range(3, 61)
    counts = [[0] * 256] * dense + [
        [100 + 3000 * (own == layer) for own in range(256)] for layer in layers
    ]
    (tmp_path / "loads.json").write_text(json.dumps({"logical_count": counts}))
    routing = {"workload": {"routing": "./loads.json"}}
    scripts = emit(deployment(engine, protocol="deepep", sections=routing, **POOLS))
    words, _, read, _ = scripts["decode"]
    if engine == "sglang":
        assert faults(words) == []
        with open(value(words, "--init-expert-location")) as file:
            ((key, rows),) = json.load(file).items()
        loader = named(
            tree("sglang", "sglang/srt/eplb/expert_location.py"), "init_by_mapping"
        )
        assert key in [own.arg for own in loader.args.args]
        rows, expected = dict(enumerate(rows)), range(61)
    else:
        rows = read[0]["moe_config"]["load_balancer"]["initial_global_assignments"]
        expected = range(dense, 62)
        assert scripts["router"][2][0]["context_servers"]["urls"] == [
            "a:8100",
            "b:8200",
        ]
    assert list(rows) == list(expected)
    assert all(len(row) == 288 and set(row) == set(range(256)) for row in rows.values())
    assert all(max(rows[layer], key=rows[layer].count) == layer for layer in layers)


@pytest.mark.parametrize(
    ("engine", "file"),
    [
        ("sglang", "sglang/benchmark/server_traffic.py"),
        ("vllm", "vllm/benchmarks/serve.py"),
    ],
)
def test_validate_reads_the_benchmarks_result_as_the_load_that_was_simulated(
    emit, tmp_path, engine, file
):
    setting = "serving.parallel={tensor: 8, expert: 1}"
    words, _, _, last = emit(deployment(engine, parallel=WIDE), setting)["benchmark"]
    served = json.loads(
        tokenyard(
            "simulate",
            tmp_path / "our scenario.yaml",
            "--set",
            setting,
            "--format=json",
        )
    )["serving"]
    count, ratio = (
        int(value(words, "--num-prompts")),
        float(value(words, "--random-range-ratio")),
    )
    mean = (1 + ratio) / 2 if engine == "sglang" else 1
    result = {
        "completed": count,
        "max_concurrency": int(value(words, "--max-concurrency")),
        "request_rate": float("inf") if engine == "sglang" else "inf",
        "total_input_tokens": round(
            count * mean * int(value(words, "--random-input-len"))
        ),
        "total_output_tokens": round(
            count * mean * int(value(words, "--random-output-len"))
        ),
        "output_throughput": 8 * served["output_tokens_per_second_per_gpu"],
    }
    assert set(result) <= strings(tree(engine, file))
    if engine == "sglang":
        result |= {
            "dataset_name": "random",
            "random_range_ratio": ratio,
            "accept_length": None,
        }
    (tmp_path / "result.json").write_text(json.dumps(result))
    report = tokenyard(*shlex.split(last)[1:], "--format=csv", cwd=tmp_path)
    (row,) = csv.DictReader(report.splitlines())
    assert float(row["predicted_tpot_mean_ms"]) == pytest.approx(
        served["tpot_us"]["mean"] / 1000, rel=1e-4
    )
    assert row["predicted_output_tps_per_gpu"] == row["output_tps_per_gpu"]


# Its checks ask for the GPU and for Transformer Engine, which are not here.
MEGATRON = """import argparse, sys
import torch
torch.cuda.get_device_capability = lambda *_: (9, 0)
from megatron.core import utils
utils.is_te_min_version = lambda *_, **__: True
from megatron.core.transformer import transformer_config
from megatron.training import arguments
transformer_config.is_te_min_version = arguments.is_te_min_version = utils.is_te_min_version
arguments.get_device_arch_version = lambda: 9
parser = arguments.add_megatron_arguments(argparse.ArgumentParser(allow_abbrev=False))
args = parser.parse_args(sys.argv[2:])
args.rank, args.world_size = 1, int(sys.argv[1])
args.apply_rope_fusion = args.moe_permute_fusion = False
arguments._print_args = lambda *_: None
arguments.validate_args(args)
arguments.core_transformer_config_from_args(args)
"""
JOBS = {
    "qwen3": ["qwen3-training"],
    "deepseek": [
        "qwen3-training",
        "model=deepseek-v3",
        "cluster.gpus=1024",
        "step.mtp_layers=1",
        "step.overlap_exchange=true",
        "step.recompute=[mla_up_proj, mlp]",
        "step.optimizer_dtype=bf16",
        "step.gradient_dtype=bf16",
        "exchange.sms=20",
    ],
    "fsdp": [
        "qwen3-training",
        "model=gpt-oss-120b",
        "parallel={context: 2, expert: 8, sharding: fsdp}",
        "parallel.pipeline=1",
        "parallel.virtual_stages=1",
        "step.recompute=full",
        "exchange.protocol=alltoall",
        "workload.routing=forced",
        "step.capacity_factor=1",
    ],
    "partial": [
        "qwen3-training",
        "step.cuda_graphs=partial",
        "step.precision=fp8-tensor",
    ],
    "graph": [
        "qwen3-training",
        "cluster.topology=gb200",
        "exchange.protocol=hybridep",
        "step.cuda_graphs=true",
        "step.precision=mxfp8",
        "step.recompute=none",
    ],
    "nvfp4": [
        "qwen3-training",
        "cluster.topology=gb200",
        "exchange.protocol=ncclep",
        "step.precision=nvfp4",
    ],
}


@pytest.mark.parametrize("job", JOBS)
def test_megatron_parses_and_validates_the_arguments(emit, job):
    words, exported, *_ = emit(*JOBS[job])["megatron"]
    own = words[words.index(VARIABLES["MEGATRON"] + "/pretrain_gpt.py") + 1 :]
    ranks = int(value(words, "--nnodes")) * int(value(words, "--nproc-per-node"))
    variables = {
        **os.environ,
        **exported,
        "PYTHONPATH": str(wheels.unpacked("megatron-core")),
    }
    command = [sys.executable, "-W", "ignore", "-c", MEGATRON, str(ranks), *own]
    done = subprocess.run(
        command, env=variables, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
