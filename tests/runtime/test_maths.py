"""The vector functions against NumPy in float64."""

import functools
import os
import platform
import subprocess
import sys

import numba
import numpy as np
import pytest
from llvmlite import ir
from numba.extending import intrinsic

from graftwood.runtime import maths
from graftwood.runtime.vectors import Vector

LANES = 32
SAMPLE = 2**18
# In ULP, as docs/accuracy.md states them.
FLOAT32_BOUNDS = {
    "exp": 2,
    "log": 1.5,
    "power": 3,
    "tanh": 3,
    "sin": 2.5,
    "cos": 2.5,
    "tan": 3.5,
    "arcsin": 2.5,
    "arccos": 1.5,
    "arctan": 2.5,
}
# The C library and NumPy each have errors of their own.
LIBRARY_BOUND = 4
EXACT = ("abs", "sqrt", "minimum", "maximum")
COMPARISONS = ("less", "less_equal", "greater", "greater_equal", "equal", "not_equal")
NAMES = (*FLOAT32_BOUNDS, *EXACT, *COMPARISONS)
DTYPES = (np.float32, np.float64)

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def traced(name, *vectors):
    result = getattr(maths, name)(*vectors[: getattr(np, name).nin])
    return maths.where(result, 1.0, 0.0) if name in COMPARISONS else result


@functools.cache
def kernel(name):
    @intrinsic
    def apply(typing_context, out, x, y, start):
        def emit(context, builder, signature, arguments):
            pointer = ir.VectorType(context.get_value_type(out.dtype), LANES).as_pointer()
            arrays = [context.make_array(out)(context, builder, array) for array in arguments[:3]]
            target, *sources = (
                builder.bitcast(builder.gep(array.data, arguments[3:]), pointer) for array in arrays
            )
            vectors = [Vector(builder, builder.load(source, align=1)) for source in sources]
            builder.store(traced(name, *vectors).value, target, align=1)

        return numba.void(out, x, y, start), emit

    @numba.njit
    def loop(out, x, y):
        for start in range(0, len(out), LANES):
            apply(out, x, y, start)

    return loop


def computed(name, *arguments):
    count = len(arguments[0])
    padded = [np.pad(argument, (0, -count % LANES)) for argument in arguments]
    out = np.empty_like(padded[0])
    kernel(name)(out, padded[0], padded[-1])
    return out[:count]


def worst_error(name, *arguments):
    """In ULP of the true result. NaN, infinity and the sign of zero must be NumPy's."""
    found = computed(name, *arguments)
    exact = getattr(np, name)(*(argument.astype(float) for argument in arguments)).astype(float)
    rounded = exact.astype(found.dtype)
    finite = np.isfinite(rounded)
    assert np.array_equal(found[~finite], rounded[~finite], equal_nan=True)
    if name not in ("minimum", "maximum"):  # NumPy's choice between 0.0 and -0.0 varies.
        assert np.array_equal(np.signbit(found[finite]), np.signbit(rounded[finite]))
    info = np.finfo(found.dtype)
    ulp = np.ldexp(float(info.eps), np.frexp(np.maximum(np.abs(exact), info.tiny))[1] - 1)
    return np.max(np.abs(found - exact) / ulp, where=finite, initial=0.0)


def bound(name, dtype):
    if name not in FLOAT32_BOUNDS:
        return 0.5
    return FLOAT32_BOUNDS[name] if dtype is np.float32 else LIBRARY_BOUND


def special_values(dtype):
    """The limits of the type and the places where a method changes, with their neighbours."""
    info = np.finfo(dtype)
    limits = [0, info.smallest_subnormal, info.tiny, info.max, np.inf, np.nan]
    logs = np.log([info.smallest_subnormal, info.tiny, info.max])
    seams = [0.5, 0.5**0.5, 1, 2, 3, 10, 128, np.pi * 2**17, np.pi * 2**18]
    centres = np.array([*limits, *logs, *seams, *2.0 ** np.array([23, 24, 50, 76, 102])], dtype)
    values = np.concatenate([centres, np.nextafter(centres, np.inf), np.nextafter(centres, 0)])
    return np.concatenate([values, -values])


def sample(dtype, seed=0):
    random = np.random.default_rng(seed)
    patterns = np.frombuffer(random.bytes(SAMPLE * np.dtype(dtype).itemsize), dtype)
    ranges = [random.uniform(-reach, reach, SAMPLE // 4) for reach in (1, 4, 110, 2e6)]
    quarter_turns = np.pi / 2 * np.arange(SAMPLE * 2)
    return np.concatenate([patterns, *ranges, quarter_turns], dtype=dtype)


def arguments_for(name, dtype):
    special = special_values(dtype)
    pairs = [grid.ravel() for grid in np.meshgrid(special, special)]
    x, y = sample(dtype), np.random.default_rng(1).permutation(sample(dtype))
    # C leaves open whether pow(1, y) and pow(x, 0) are 1 for a signalling NaN.
    y[np.isnan(y)] = np.nan
    return [np.append(x, pairs[0]), np.append(y, pairs[1])][: getattr(np, name).nin]


def hard_powers(seed):
    """Pairs whose results cover the whole range, so that errors in log(x) are magnified most."""
    random = np.random.default_rng(seed)
    x = np.concatenate([np.abs(sample(np.float32, seed)[:SAMPLE]), random.uniform(0.5, 2, SAMPLE)])
    y = random.uniform(-105, 90, len(x)) / np.log(x)
    return np.append(x, -x).astype(np.float32), np.append(y, np.round(y)).astype(np.float32)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("name", NAMES)
def test_agrees_with_numpy(name, dtype):
    assert worst_error(name, *arguments_for(name, dtype)) <= bound(name, dtype)


def test_power_holds_its_bound_for_large_results_and_negative_bases():
    assert worst_error("power", *hard_powers(0)) <= FLOAT32_BOUNDS["power"]


@pytest.mark.parametrize("name", ["sin", "cos", "tan"])
def test_huge_arguments_close_to_a_multiple_of_half_pi(name):
    x = np.array([16367173 * 2.0**72, 10741887 * 2.0**11, 16573937 * 2.0**-16], np.float32)
    assert np.abs(np.sin(2 * x.astype(float))).max() < 1e-8
    assert worst_error(name, np.concatenate([x, -x, 2 * x])) <= FLOAT32_BOUNDS[name]


@pytest.mark.parametrize(
    ("name", "x", "expected"),
    [
        ("exp", 0, 1),
        ("exp", -np.inf, 0),
        ("log", 1, 0),
        ("sin", 0, 0),
        ("sin", np.pi / 2, 1),
        ("cos", 0, 1),
        ("cos", np.pi, -1),
        ("tanh", np.inf, 1),
        ("arccos", 1, 0),
    ],
)
def test_familiar_values_are_exact(name, x, expected):
    assert computed(name, np.array([x], np.float32))[0] == expected


@pytest.mark.parametrize("name", ["sin", "cos", "tanh"])
def test_never_exceeds_one(name):
    crest = np.pi / 2 + np.arange(-0.01, 0.01, 2.0**-24)
    x = np.concatenate([sample(np.float32), crest, crest - np.pi / 2], dtype=np.float32)
    assert np.nanmax(np.abs(computed(name, x))) == 1


@pytest.mark.parametrize("name", ["sin", "cos", "tan"])
def test_a_huge_lane_leaves_the_others_alone(name):
    x = np.random.default_rng(0).uniform(-1e5, 1e5, SAMPLE).astype(np.float32)
    mixed = np.where(np.arange(SAMPLE) % 2, x, np.float32(1e30))
    assert np.array_equal(computed(name, mixed)[1::2], computed(name, x)[1::2])


@pytest.mark.skipif(not maths._has_fma(), reason="the C library has no second path")
@pytest.mark.parametrize("name", ["sin", "cos", "tan"])
def test_only_huge_finite_arguments_take_the_second_path(name, monkeypatch):
    def mark(self, mask, exact):
        return self.like(0.0).unless(mask, np.nan)

    monkeypatch.setattr(Vector, "patched", mark)
    x = np.resize(np.array([np.nan, np.inf, -np.inf, 4e5, -1e6, 3e38], np.float32), LANES)
    taken = np.empty_like(x)
    kernel.__wrapped__(name)(taken, x, x)
    assert np.isnan(taken[:6]).tolist() == [False] * 4 + [True] * 2


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="only x86 may lack FMA")
def test_a_processor_without_fma():
    code = (
        "import runpy, sys, numpy as np; tests = runpy.run_path(sys.argv[1]);"
        "tests['test_agrees_with_numpy']('sin', np.float32);"
        "assert 'fmaf' not in str(tests['kernel']('sin').inspect_asm())"
    )
    environment = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    subprocess.run([sys.executable, "-Wignore", "-c", code, __file__], env=environment, check=True)


def exhaustive_batches(name):
    if name == "power":
        return map(hard_powers, range(256))
    # The other functions are computed symmetrically in the sign, or are NaN for one sign.
    end = 2**32 if name in ("exp", "cos", "arccos") else 2**31
    block = np.arange(2**14, dtype=np.uint32)
    return ([(block + start).view(np.float32)] for start in range(0, end, len(block)))


@pytest.mark.skipif("GRAFTWOOD_EXHAUSTIVE" not in os.environ, reason="takes minutes")
@pytest.mark.parametrize("name", FLOAT32_BOUNDS)
def test_exhaustively(name):
    worst = max(worst_error(name, *batch) for batch in exhaustive_batches(name))
    print(f"\n{name}: {worst:.3f} ULP")
    assert worst <= FLOAT32_BOUNDS[name]
