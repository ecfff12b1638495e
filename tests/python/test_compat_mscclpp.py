import ctypes
from types import SimpleNamespace

import pytest
import torch
import torch.distributed as dist
from ranks import WORLD, on_ranks

import tokenyard
from tokenyard import adapters, compat
from tokenyard.compat.mscclpp import (
    Buffer,
    Comm,
    CommGroup,
    DataType,
    HardwareProfile,
    TunedConfig,
    TunedConfigStore,
)

PACKET = TunedConfig("default_allreduce_packet")


def comm(**options):
    group = CommGroup(torch_group=dist.group.WORLD)
    group._mpi_comm = SimpleNamespace(Get_size=lambda: WORLD)
    return Comm(group, **options)


def case_of(x, collective="allreduce", dtype=DataType.float16):
    return SimpleNamespace(
        input=x,
        output=x,
        collective=collective,
        dtype_spec=SimpleNamespace(mscclpp_dtype=dtype, accum_dtype=None),
    )


@on_ranks
def test_a_sum_has_the_order_of_its_algorithm(rank):
    # In FP16 2048 + 1 is 2048, and each slice starts on its own rank.
    x = torch.full([16], [2048.0, 1, 1, -2048][rank], dtype=torch.float16)
    assert comm().make_allreduce(x)() is x
    assert x[::4].tolist() == [0, 0, 0, 2]


@on_ranks
def test_a_raw_buffer_is_rounded_up_and_a_collective_takes_all_of_it(rank, tmp_path):
    x = Buffer(dtype="int32", shape=(1, 2))
    assert (x.nbytes, x.size, x.buffer.nelems()) == (2 << 20, 2, 8)
    values = (ctypes.c_int32 * (x.nbytes // 4)).from_address(x.data_ptr())
    values[-1] = rank
    with adapters.MSCCLPP(compat.mscclpp).record(tmp_path):
        comm().run(x)
    assert values[-2:] == [0, 6]
    dist.barrier()
    found = tokenyard.check(*tmp_path.iterdir())
    assert found and found.calls[0].compared == WORLD * len(values)
    # Its output is rounded up to 2 MiB too, and not to four times that.
    with pytest.raises(RuntimeError, match="would write 8388608"):
        comm().make_allgather(x, 0)()


@on_ranks
def test_a_tensor_is_gathered_into_a_buffer_that_is_made_for_it(rank):
    x = torch.tensor([[rank, -rank]], dtype=torch.int32)
    y = comm().make_allgather(x, 0)()
    assert (y.shape, y.size) == ((4, 2), 8)
    found = (ctypes.c_int32 * 8).from_address(y.data_ptr())
    assert found[:] == [0, 0, 1, -1, 2, -2, 3, -3]
    whole = Buffer(dtype="int32", shape=(1 << 19,))
    with pytest.raises(RuntimeError, match="_mpi_comm"):
        Comm(CommGroup(torch_group=dist.group.WORLD)).make_allgather(whole, 0)()


@on_ranks
def test_a_config_is_the_stores_or_else_the_default(rank):
    store, ring = (
        TunedConfigStore.empty(),
        TunedConfig("default_allreduce_rsag", 8, 256),
    )
    store.upsert(HardwareProfile("H100", WORLD), "allreduce", 1024, ring)
    small, large = case_of(torch.empty(128 << 10)), case_of(Buffer(1))
    assert (
        comm(
            config_store=store, hardware_profile=HardwareProfile("H100", WORLD)
        ).resolve_config(large)
        == ring
    )
    untuned = comm(config_store=store)
    assert untuned.resolve_config(small) == PACKET
    assert untuned.resolve_config(large).algorithm == "default_allreduce_rsag_zero_copy"
    assert untuned.resolve_config(small, symmetric_memory=True) == TunedConfig(
        "default_allreduce_nvls_zero_copy", symmetric_memory=True
    )


@on_ranks
def test_mscclpp_has_the_librarys_errors_and_says_when_it_would_be_silently_wrong(rank):
    ours, x = comm(), torch.ones(16, dtype=torch.float16)
    too_many = TunedConfig(PACKET.algorithm, 113, 512)
    assert ours.run(case_of(x), too_many) == 4
    with pytest.raises(RuntimeError, match="error code 4.*nblocks"):
        ours.run(x, too_many)
    assert (
        ours.run(case_of(x.repeat(2)), TunedConfig("default_allreduce_nvls_zero_copy"))
        == 4
    )
    with pytest.warns(UserWarning, match="last block"):
        ours.run(x.repeat(16), TunedConfig("default_allreduce_nvls_warp_pipeline"))
    with pytest.raises(ValueError, match="Unknown data type"):
        ours.run(x.bfloat16())
    with pytest.raises(NotImplementedError):
        ours.make_allgather(x.view(4, 4), 1)
    compat.settings.adversarial = True
    with pytest.warns(UserWarning, match="multiple of 32"):
        assert ours.run(x[:6], PACKET) == 0
    assert x[:6].isnan().all() and (x[6:] == 1).all()
    ours.reset(PACKET)
    ours.close()
    with pytest.raises(RuntimeError, match="closed"):
        ours.run(x)


@on_ranks
def test_an_adversary_changes_the_order_of_the_switchs_sum(rank):
    compat.settings.adversarial, sums = True, set()
    for _ in range(12):
        x = torch.full([16], [2.0**24, 1.0, 1.0, -(2.0**24)][rank])
        comm().run(
            x, TunedConfig("default_allreduce_nvls_zero_copy"), symmetric_memory=True
        )
        sums.add(x[0].item())
    assert len(sums) > 1


def test_a_store_is_written_read_and_searched(tmp_path):
    entries = [
        {"message_size": size, "algorithm": name}
        for size, name in ((4096, "large"), (16, "small"))
    ]
    store = TunedConfigStore.from_payload(
        {
            "profiles": [
                {"sku": "NVIDIA H100 80GB", "collectives": {"allreduce": entries}}
            ]
        }
    )
    store.write_path(tmp_path / "tuned.json")
    again = TunedConfigStore.load_path(tmp_path / "tuned.json")
    found = [
        again.select(HardwareProfile("H100", 8), "allreduce", size).algorithm
        for size in (1, 4095, 4096)
    ]
    assert found == ["small", "small", "large"]
    assert again.select(HardwareProfile("A100", 8), "allreduce", 1) is None
    with pytest.raises(ValueError, match="profiles"):
        TunedConfigStore.from_payload({})
    with pytest.raises(KeyError, match="algorithm"):
        TunedConfigStore.from_payload(
            {"profiles": [{"collectives": {"allreduce": [{"message_size": 1}]}}]}
        )
