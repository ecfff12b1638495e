"""The sizes of the normal mode's rings. They change no result."""

from tokenyard.compat._group import require, round_up

NODE_SIZE = 8
# By rank count: the tokens of an NVLink ring, and of an RDMA chunk in dispatch and in combine.
_DEFAULTS = {
    **dict.fromkeys((2, 4, 8), (256, 6, 6)),
    16: (288, 20, 12),
    **dict.fromkeys((24, 32, 48, 64), (288, 8, 8)),
    96: (480, 12, 8),
    128: (560, 12, 8),
    **dict.fromkeys((144, 160), (720, 12, 8)),
}
# Room beside each row for its source, and for 128 ids, weights and scales.
_BESIDE_ROW = 8 + 128 * (8 + 4 + 4)


def require_whole_nodes(ranks: int) -> None:
    require(
        ranks < NODE_SIZE or ranks % NODE_SIZE == 0,
        f"{ranks} ranks do not make whole nodes of {NODE_SIZE}",
    )


class Config:
    def __init__(
        self,
        num_sms: int = 20,
        num_max_nvl_chunked_send_tokens: int = 6,
        num_max_nvl_chunked_recv_tokens: int = 256,
        num_max_rdma_chunked_send_tokens: int = 6,
        num_max_rdma_chunked_recv_tokens: int = 256,
    ) -> None:
        chunk, ring = num_max_rdma_chunked_send_tokens, num_max_rdma_chunked_recv_tokens
        require(num_sms >= 0, f"num_sms is {num_sms}")
        require(
            0 < num_max_nvl_chunked_send_tokens < num_max_nvl_chunked_recv_tokens,
            "an NVLink chunk must have tokens, and fewer than its ring",
        )
        require(
            0 < chunk < ring, "an RDMA chunk must have tokens, and fewer than its ring"
        )
        self._sms = num_sms
        self._nvlink_ring = num_max_nvl_chunked_recv_tokens
        self._rdma_ring = round_up(ring, chunk)

    def get_nvl_buffer_size_hint(self, hidden_bytes: int, num_ranks: int) -> int:
        counters = 4 * (2 * self._nodes(num_ranks) + 3)
        to_peer = counters + self._nvlink_ring * (hidden_bytes + _BESIDE_ROW)
        return round_up(self._sms // 2 * min(num_ranks, NODE_SIZE) * to_peer, 128)

    def get_rdma_buffer_size_hint(self, hidden_bytes: int, num_ranks: int) -> int:
        if num_ranks <= NODE_SIZE:
            return 0
        to_node = 144 + 2 * self._rdma_ring * (hidden_bytes + _BESIDE_ROW + 16)
        return round_up(self._sms // 2 * self._nodes(num_ranks) * to_node, 128)

    def _nodes(self, ranks: int) -> int:
        require_whole_nodes(ranks)
        require(
            ranks <= NODE_SIZE or self._sms % 2 == 0,
            f"the SM count must be even, not {self._sms}",
        )
        return max(ranks // NODE_SIZE, 1)


def default_config(sms: int, ranks: int, combines: bool) -> Config:
    assert ranks in _DEFAULTS, f"Unsupported number of EP ranks: {ranks}"
    ring, *chunks = _DEFAULTS[ranks]
    return Config(sms, 6, ring, chunks[combines], 128)
