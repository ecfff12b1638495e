import html
import json
import pickle
import subprocess
import sys
import threading

import numpy as np
import pytest
import torch
from safetensors.torch import save_file

import tokenyard


def test_a_result_is_the_commands_json_and_text(command):
    result = tokenyard.simulate("deepseek-v3-decode", {"cluster.nodes": np.int64(2)})
    words = ["simulate", "deepseek-v3-decode", "--set", "cluster.nodes=2"]
    assert result == json.loads(command(*words, "--format", "json").stdout)
    assert f"{result}\n" == command(*words).stdout
    assert result.ranks == 16
    assert result.layer.time_us == result["layer"]["time_us"] > result.dispatch.time_us
    assert pickle.loads(pickle.dumps(result)).layer == result.layer
    with pytest.raises(AttributeError, match="no field 'time', out of: time_us"):
        _ = result.layer.time


def test_a_dict_is_read_as_a_file_is(small, tmp_path):
    (tmp_path / "é a.yaml").write_text(json.dumps(small))
    result = tokenyard.simulate(small)
    assert result == tokenyard.simulate(tmp_path / "é a.yaml")
    assert result == tokenyard.simulate({"base": tmp_path / "é a.yaml"})
    assert result != tokenyard.simulate(
        {"base": tmp_path / "é a.yaml", "workload": {"seed": 2}}
    )


def test_a_notebook_gets_the_page_in_a_frame(command, tmp_path):
    result = tokenyard.simulate("degraded-link")
    command("simulate", "degraded-link", "--html", tmp_path / "a.html")
    assert result.html() == (tmp_path / "a.html").read_text()
    assert html.unescape(result._repr_html_().split('"')[3]) == result.html()


def test_errors_and_warnings_are_pythons(small, tmp_path):
    with pytest.raises(
        tokenyard.InputError, match=r"^scenario: cluster.nodes must be from 1"
    ):
        tokenyard.simulate({**small, "cluster": {"topology": "h100", "nodes": 0}})
    with pytest.raises(ValueError, match='did you mean "decode-step"'):
        tokenyard.simulate("decode-stop")
    with pytest.raises(tokenyard.InputError, match="a set is not a number"):
        tokenyard.simulate(small, {"cluster.nodes": {1}})
    (tmp_path / "a.yaml").write_bytes(b"mod\xffel: 1")
    with pytest.raises(tokenyard.InputError, match=r"a\.yaml:1"):
        tokenyard.simulate(tmp_path / "a.yaml")
    with pytest.warns(UserWarning, match="exchange.sms has no effect"):
        tokenyard.simulate(small, {"exchange.sms": 8})


def test_a_plan_ranks_and_is_false_if_nothing_fits(small, monkeypatch):
    # Within a launcher's job it still runs alone.
    monkeypatch.setenv("OMPI_COMM_WORLD_SIZE", "4")
    small["search"] = {
        "workload.tokens_per_rank": range(256, 0, -128),
        "minimize": "layer.time_us",
    }
    found = tokenyard.plan(small)
    assert found
    assert [own.tokens_per_rank for own in found.candidates] == [128, 256]
    assert {"version": 1, **found.candidates[0]} == tokenyard.simulate(
        small, {"workload.tokens_per_rank": 128}
    )
    none = tokenyard.plan(small, {"search.at_most": {"layer.time_us": "1 us"}})
    assert not none
    assert len(none.rejected) == 2


def test_check_is_false_for_a_wrong_capture(tmp_path):
    logits = torch.randn(8, 16, generator=torch.Generator().manual_seed(0))
    weights, ids = logits.softmax(-1).topk(2)
    params = json.dumps({"top_k": 2, "renormalize": False})
    about = {
        "format": "tokenyard-capture/1",
        "op": "routing.softmax_topk",
        "ranks": "1",
        "params": params,
    }
    for name, factor in [("right", 1), ("wrong", 2)]:
        save_file(
            {"in.logits": logits, "out.ids": ids, "out.weights": weights * factor},
            tmp_path / name,
            about,
        )
    assert tokenyard.check(tmp_path / "right")
    both = tokenyard.check(tmp_path / "right", tmp_path / "wrong")
    assert not both
    assert [call.wrong for call in both.calls] == [0, 16]
    assert "FAIL" in str(both)
    for paths in [[], [tmp_path / "absent"]]:
        with pytest.raises(tokenyard.InputError):
            tokenyard.check(*paths)


def test_other_threads_run_during_a_simulation():
    # With this interval a thread keeps the GIL until it gives it up.
    before = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        done = []
        worker = threading.Thread(
            target=lambda: done.append(
                tokenyard.simulate("prefill-step", {"step.draws": 1})
            )
        )
        worker.start()
        was_done = bool(done)
        worker.join()
    finally:
        sys.setswitchinterval(before)
    assert done
    assert not was_done


def test_the_package_works_without_pytorch():
    code = """
import sys
sys.modules["torch"] = None
import numpy, tokenyard
tokenyard.simulate("deepseek-v3-decode")
print(tokenyard.reference.gate(numpy.array([[0.0, 2, 1]]), tokenyard.reference.Gate(2))[0])
"""
    assert (
        subprocess.check_output([sys.executable, "-c", code], text=True) == "[[1 2]]\n"
    )


def test_the_command_keeps_its_exit_statuses(command):
    assert command("--version").stdout == f"tokenyard {tokenyard.__version__}\n"
    for more in [[], ["--allow-code"]]:
        assert command("simulate", "nothing", *more).returncode == 2
        assert (
            command(
                "plan", "degraded-link", "--set", "search.at_most={ranks: 1}", *more
            ).returncode
            == 1
        )
