"""Batched oracles against single ones.

The Triton kernels run on a GPU if there is one, and otherwise in the interpreter.
"""

import dataclasses
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from independent import small_assignment, small_network, two_row_knapsacks

from lr_instances import InputError, random_assignment, random_network
from lr_oracles.batch import BatchedOracle
from lr_oracles.batch.oracle import has_kernels

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
needs_triton = pytest.mark.skipif(
    sys.platform != "linux", reason="torch brings Triton on Linux only"
)
needs_gpu = pytest.mark.skipif(DEVICE == "cpu", reason="needs a GPU")


def points_for(batch, seed, samples=2, ties=False):
    rng = np.random.default_rng(seed)
    start, scale = (
        np.concatenate([getattr(o, part)() for o in batch.oracles])
        for part in ("start", "scale")
    )
    points = start + 6 * scale * rng.normal(size=(samples, batch.size))
    return torch.from_numpy(points.round() if ties else points).clamp(
        batch.lower, batch.upper
    )


def assert_agrees(batch, points, values, subgradients, rel=1e-11, ties=False):
    """Where solutions tie, either subgradient is right, so it is checked to be one."""
    assert values.numel() == len(points) * len(batch) > 0
    for i, oracle in enumerate(batch.oracles):
        own = slice(*batch.offsets[i : i + 2])
        for point, value, slope in zip(
            points[:, own].double().numpy(),
            values[:, i],
            subgradients[:, own],
            strict=True,
        ):
            expected = oracle.evaluate(point)
            slope = slope.double().cpu().numpy()
            slack = rel * (np.abs(point * oracle.rhs).sum() + abs(expected.value) + 1)
            assert value.item() == pytest.approx(expected.value, abs=slack)
            if not ties:
                assert slope == pytest.approx(expected.subgradient, abs=1e3 * rel)
            for move in (
                np.r_[np.eye(point.size), -np.eye(point.size)][:: 1 + point.size // 20]
                / 8
            ):
                assert (
                    oracle.evaluate(point + move).value
                    <= expected.value + slope @ move + slack
                )


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_cpu_tensors_of_any_families_and_sizes(dtype):
    problems = [
        small_network(1),
        two_row_knapsacks(2, 6),
        small_assignment(2),
        random_network(9, 30, 7),
    ]
    batch = BatchedOracle(problems, threads=2)
    points = points_for(batch, 0, 6).to(dtype)
    values, subgradients = batch.evaluate(points.reshape(2, 3, -1))
    assert values.shape == (2, 3, 4)
    assert subgradients.shape == (2, 3, batch.size)
    assert values.dtype == dtype
    assert_agrees(batch, points, values.flatten(0, 1), subgradients.flatten(0, 1), 1e-6)
    assert batch.signs.tolist() == [problem.sense.sign for problem in problems]
    with pytest.raises(InputError, match="shape"):
        batch.evaluate(points[:, 1:])


def test_cpu_tensors_are_not_copied(monkeypatch):
    batch = BatchedOracle([small_network(1), small_assignment(2)])
    seen = []
    points = points_for(batch, 0).float()
    price = batch.oracles[1]._price

    def recording(point, parts):
        seen.append(point)
        return price(point, parts)

    monkeypatch.setattr(batch.oracles[1], "_price", recording)
    batch.evaluate(points)
    assert [np.shares_memory(point, points.numpy()) for point in seen] == [True, True]


def test_the_gradient_is_the_subgradient():
    batch = BatchedOracle([random_network(4, 8, 2), random_assignment(2, 5)])
    assert torch.autograd.gradcheck(
        batch, points_for(batch, 0).to(DEVICE).requires_grad_(), nondet_tol=1e-9
    )


@needs_triton
@settings(max_examples=12)
@given(st.integers(0, 10**6), st.booleans())
def test_triton_on_mixed_batches(seed, ties):
    batch = BatchedOracle(
        [make(seed + i) for i in range(3) for make in (small_network, small_assignment)]
    )
    points = points_for(batch, seed, ties=ties)
    assert_agrees(
        batch, points, *batch.evaluate_with_triton(points.to(DEVICE)), ties=True
    )


@needs_triton
@pytest.mark.parametrize(
    ("dtype", "rel"), [(torch.float32, 1e-5), (torch.float64, 1e-11)]
)
def test_triton_on_several_widths_and_what_it_leaves_to_the_cpu(
    dtype, rel, monkeypatch
):
    from lr_oracles.batch import device

    monkeypatch.setattr(device, "_SCRATCH_BYTES", 2**13)
    jobs = random_assignment(3, 37)
    problems = [
        random_network(6, 19, 33, tightness=12),
        jobs,
        dataclasses.replace(
            jobs, weights=jobs.weights * 1e6, capacities=jobs.capacities * 1e6
        ),
        random_network(16, 40, 70),
        dataclasses.replace(jobs, capacities=[0, 31, 7]),
        two_row_knapsacks(2, 5),
        dataclasses.replace(jobs, weights=jobs.weights + 0.5),
    ]
    batch = BatchedOracle(problems)
    points = points_for(batch, 0).to(dtype)
    assert batch.on_device(points.to(DEVICE)).left_out == [2, 5, 6]
    assert_agrees(
        batch,
        points,
        *batch.evaluate_with_triton(points.to(DEVICE)),
        rel,
        ties=dtype == torch.float32,
    )


@needs_triton
def test_the_kernels_compile_for_sm_90(tmp_path):
    environment = {
        **os.environ,
        "TRITON_INTERPRET": "0",
        "TRITON_CACHE_DIR": str(tmp_path),
    }
    script = Path(__file__).parent / "compile_kernels.py"
    shown = subprocess.run(
        [sys.executable, script],
        env=environment,
        capture_output=True,
        text=True,
        check=False,
    )
    assert shown.returncode == 0, shown.stderr
    assert shown.stdout.count("sm_90") == 14


@needs_triton
def test_no_launch_allows_fusion(monkeypatch):
    from lr_oracles.batch import kernels

    fusions = []

    class Recorder:
        def __getitem__(self, grid):
            return lambda *_, **options: fusions.append(options.get("enable_fp_fusion"))

    for name in "linear_terms", "arc_knapsacks", "agent_knapsacks":
        monkeypatch.setattr(kernels, name, Recorder())
    batch = BatchedOracle([random_network(4, 8, 2), random_assignment(2, 5)])
    batch.evaluate_with_triton(points_for(batch, 0))
    assert fusions == [False] * 3


def test_a_batch_trains_after_its_first_use_in_inference():
    batch = BatchedOracle([random_network(4, 8, 2), random_assignment(2, 5)])
    with torch.inference_mode():
        points = points_for(batch, 0)
        assert len(batch.owners) == len(batch.scale) > len(batch.signs)
        expected = batch.evaluate(points).subgradients
        if sys.platform == "linux":
            assert not batch.on_device(points).owners.is_inference()
    multipliers = points.clone().requires_grad_()
    values = batch(
        (multipliers / batch.scale * batch.scale).clamp(batch.lower, batch.upper)
    )
    (values * batch.signs).sum().backward()
    assert torch.allclose(multipliers.grad, expected)


def test_without_triton_the_cpu_serves_any_device(monkeypatch):
    monkeypatch.setitem(sys.modules, "triton", None)
    assert not has_kernels.__wrapped__("cuda")


@needs_gpu
def test_a_call_never_waits_for_the_gpu_and_keeps_to_the_current_stream():
    batch = BatchedOracle([random_network(9, 30, 7), random_assignment(3, 20)])
    points = points_for(batch, 0)
    expected = batch.evaluate(points).values
    multipliers = points.cuda().requires_grad_()
    batch(multipliers).sum().backward()
    torch.cuda.synchronize()
    torch.cuda.set_sync_debug_mode("error")
    try:
        with torch.cuda.stream(torch.cuda.Stream()):
            values = batch(multipliers * 1.0)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    torch.cuda.synchronize()
    assert torch.allclose(values.cpu(), expected)
