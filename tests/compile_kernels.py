"""Build every Triton kernel for an H100, which needs no GPU.

It can't share a process with Triton's interpreter.
"""

import re

import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

from lr_oracles.batch import kernels
from lr_oracles.batch.device import OPTIONS

POINTERS = {
    "values": "*fp64",
    "offsets": "*i64",
    "layout": "*i64",
    "weights": "*i32",
    "choices": "*i16",
}
# Each kernel with its constants and its warps, from the narrowest launch to the widest.
BUILDS = [
    (kernels.linear_terms, {"width": 1024}, 4),
    (kernels.arc_knapsacks, {"rows": 16, "width": 32}, 4),
    (kernels.arc_knapsacks, {"rows": 1, "width": 512}, 4),
    (kernels.arc_knapsacks, {"rows": 1, "width": 4096}, 4),
    (kernels.agent_knapsacks, {"width": 32}, 1),
    (kernels.agent_knapsacks, {"width": 256}, 1),
    (kernels.agent_knapsacks, {"width": 4096}, 8),
]


def signature(kernel, constants, real):
    types = {}
    for name in kernel.arg_names:
        if name in constants:
            types[name] = "constexpr"
        elif kernel.fn.__annotations__[name] is int:
            types[name] = "i32"
        else:
            types[name] = POINTERS.get(name, real)
    return types


for real in "*fp32", "*fp64":
    for kernel, constants, warps in BUILDS:
        source = ASTSource(kernel, signature(kernel, constants, real), constants)
        built = triton.compile(
            source,
            target=GPUTarget("cuda", 90, 32),
            options={"num_warps": warps, **OPTIONS},
        )
        assert built.asm["cubin"]
        assert "fma." not in built.asm["ptx"]
        target = re.search(r"\.target (\w+)", built.asm["ptx"])[1]
        print(kernel.fn.__name__, real, constants, target)
