"""Signals, limits, terminals and redirection."""

import os
import pty
import resource
import signal
import subprocess
import unittest
from pathlib import Path

from harness import COMMAND, CommandTest, laplacian


def limit(kind, size):
    return lambda: resource.setrlimit(kind, (size, size))


class Process(CommandTest):
    def setUp(self):
        super().setUp()
        self.old = (self.folder / self.save("a.mtx", laplacian(20))).read_bytes()

    def assert_untouched(self):
        self.assertEqual([path.name for path in self.folder.iterdir()], ["a.mtx"])
        self.assertEqual((self.folder / "a.mtx").read_bytes(), self.old)

    def test_interrupt_while_writing(self):
        line = [COMMAND, "generate", "contrast3d", "100", "-o", "a.mtx"]
        with subprocess.Popen(
            line,
            cwd=self.folder,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
        ) as process:
            while process.poll() is None and not any(self.folder.glob(".nestchol-*")):
                pass
            process.send_signal(signal.SIGINT)
        self.assertEqual(process.returncode, -signal.SIGINT)
        self.assert_untouched()

    def test_failed_writes(self):
        small = limit(resource.RLIMIT_FSIZE, 1 << 16)
        self.refusal(
            "too large", "generate", "lap2d", 99, "-o", "a.mtx", status=3, preexec_fn=small
        )
        self.assert_untouched()
        self.refusal("No space", "solve", "a.mtx", "-o", "/dev/full", status=3)
        with Path("/dev/full").open("wb") as full:
            self.refusal("standard output", "info", "a.mtx", status=3, stdout=full)

    def test_redirected_output_is_appended_to(self):
        log = self.folder / "log"
        log.write_text("before\n")
        with log.open("a") as stream:
            done = self.call("solve", "a.mtx", "-o", "/dev/stdout", stdout=stream)
        self.assertRegex(log.read_text(), r"^before\n%%MatrixMarket.*\n400 1\n(\S+\n){400}$")
        self.assertIn(b"converged", done.stderr)

    def test_progress_on_a_terminal(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        self.call("solve", "a.mtx", stderr=terminal, env=os.environ | {"TERM": "xterm"})
        self.assertIn(b"reading...", os.read(screen, 4096))

    @unittest.skipIf(b"__asan_init" in Path(COMMAND).read_bytes(), "ASan needs its address space")
    def test_exit_under_a_limit_on_address_space(self):
        options = {"timeout": 60, "env": os.environ | {"OPENBLAS_NUM_THREADS": "2"}}
        options["preexec_fn"] = limit(resource.RLIMIT_AS, 160 << 20)
        self.call("--version", **options)
        self.refusal("out of memory", "generate", "lap3d", 300, "-o", "b", status=3, **options)


if __name__ == "__main__":
    unittest.main()
