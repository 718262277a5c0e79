"""The processor that Numba compiles for."""

from functools import cache
from typing import NamedTuple

from llvmlite import binding
from numba.core import codegen, config


class Processor(NamedTuple):
    name: str
    features: str

    @property
    def register_bytes(self) -> int:
        """The width of a vector register: AVX-512, AVX, or else NEON or SSE."""
        features = self.features.split(",")
        return 64 if "+avx512f" in features else 32 if "+avx" in features else 16

    @property
    def block_bytes(self) -> int:
        """How much of a column the interpreter holds in registers: eight, or sixteen narrow."""
        return max(8 * self.register_bytes, 256)


@cache
def processor() -> Processor:
    """This machine's, unless ``NUMBA_CPU_NAME`` and ``NUMBA_CPU_FEATURES`` name another."""
    features = config.CPU_FEATURES
    return Processor(
        config.CPU_NAME or binding.get_host_cpu_name(),
        codegen.get_host_cpu_features() if features is None else features,
    )
