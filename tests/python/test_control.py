"""Monitors, threads, Ctrl-C and child processes."""

import multiprocessing
import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest
from scipy import sparse

import nestchol

WEAK = {"method": "drop", "drop_tol": 0.5}


@pytest.fixture(params=[30_000, 200_000], ids=["direct", "starpu"])
def slow(request):
    """A chain with hardly a preconditioner, which takes thousands of iterations, and its b."""
    n = request.param
    a = sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(n, n))
    with nestchol.factor(a, method="drop", drop_tol=1e9, ordering="natural") as f:
        yield f, np.ones(n)


@contextmanager
def meanwhile(action):
    """Repeat `action` on another thread, which runs only while this one has released the GIL."""
    done = threading.Event()

    def repeat():
        while not done.wait(0.2):
            action()

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
        sys.setswitchinterval(interval)


def interrupt():
    os.kill(os.getpid(), signal.SIGINT)


def test_monitor_sees_each_iteration(a, b):
    seen = []
    _, report = nestchol.solve(a, b, monitor=lambda *step: seen.append(step), **WEAK)
    assert [k for k, _ in seen] == list(range(1, report.iterations + 1))
    assert seen[-1][1] <= 1e-8 < seen[0][1]


def test_monitor_cancels(a, b):
    with pytest.raises(nestchol.CancelledError) as caught:
        nestchol.solve(a, b, monitor=lambda k, _: k == 4, **WEAK)
    assert caught.value.report.iterations == 4 and caught.value.x.any()


def test_monitors_exception_comes_out(slow):
    f, b = slow
    with pytest.raises(ZeroDivisionError):
        f.solve(b, monitor=lambda k, _: 1 / (k - 3) is None)
    assert f.report.iterations == 3


def test_monitor_may_use_only_other_factors(a, b):
    f = nestchol.factor(a, **WEAK)
    with pytest.raises(RuntimeError, match="monitor"):
        f.solve(b, monitor=lambda *_: f.close())
    other = nestchol.factor(a)
    f.solve(b, monitor=lambda *_: other.solve(b) is None)
    assert f.report.status == other.report.status == "converged"


def test_another_thread_runs_and_cancels(slow):
    f, b = slow
    with meanwhile(f.cancel), pytest.raises(nestchol.CancelledError):
        f.solve(b)


def test_ctrl_c(slow):
    f, b = slow
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt), meanwhile(interrupt):
        f.solve(b)
    assert f.report.status == "cancelled"
    with pytest.raises(KeyboardInterrupt):
        signal.raise_signal(signal.SIGINT)
    assert np.isfinite(f.apply(b)).all()


def test_a_programs_own_handler_does_not_cancel(a, b):
    caught = []
    before = signal.signal(signal.SIGINT, lambda *_: caught.append(1))
    try:
        _, report = nestchol.solve(a, b, monitor=lambda *_: interrupt(), **WEAK)
    finally:
        signal.signal(signal.SIGINT, before)
    assert caught and report.status == "converged"


def test_threads_share_a_factor(large):
    sides = np.random.default_rng(5).normal(size=(6, large.shape[0]))
    with nestchol.factor(large, method="sample") as f, ThreadPoolExecutor(3) as pool:
        assert np.array_equal(list(pool.map(f.solve, sides)), [f.solve(b) for b in sides])


def in_child(method, a, b):
    with multiprocessing.get_context(method).Pool(1) as pool:
        return pool.apply_async(nestchol.solve, (a, b)).get(60)[0]


def test_fork_after_a_solve_and_after_a_failure(large):
    b = np.ones(large.shape[0])
    x, report = nestchol.solve(large, b)
    with pytest.raises(nestchol.NotPositiveDefiniteError) as kept:
        nestchol.factor(-large)
    assert kept.traceback and report.scheduler != "none"
    assert np.array_equal(in_child("fork", large, b), x)


def test_children_of_a_process_with_workers(large, a, b):
    ones = np.ones(large.shape[0])
    with nestchol.factor(large) as f:
        assert np.allclose(large @ in_child("fork", large, ones), ones, atol=1e-5)
        assert np.allclose(a @ in_child("fork", a, b), b, atol=1e-6)
        assert np.array_equal(in_child("spawn", large, ones), f.solve(ones))


def assert_forked_child_solves(factor, b, x):
    def solve():
        assert np.array_equal(factor.solve(b), x)
        assert factor.report.workers_set_by == "fork"
        factor.close()

    child = multiprocessing.get_context("fork").Process(target=solve, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_a_forked_child_uses_an_open_factor(large):
    b = np.random.default_rng(6).normal(size=large.shape[0])
    with nestchol.factor(large, method="sample") as f:
        x = f.solve(b)
        assert_forked_child_solves(f, b, x)
        assert np.array_equal(f.solve(b), x)


def test_a_forked_child_uses_a_factor_that_another_thread_is_solving_with(large):
    b = np.random.default_rng(7).normal(size=large.shape[0])
    solving, forked = threading.Event(), threading.Event()

    def wait_for_fork(*_):
        solving.set()
        forked.wait()

    with nestchol.factor(large, method="sample") as f, ThreadPoolExecutor(1) as pool:
        x = f.solve(b)
        again = pool.submit(f.solve, b, monitor=wait_for_fork)
        try:
            assert solving.wait(60)
            assert_forked_child_solves(f, b, x)
        finally:
            forked.set()
        assert np.array_equal(again.result(), x)
