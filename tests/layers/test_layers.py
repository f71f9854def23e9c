"""The check of the layers finds each kind of fault."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CHECK = Path(__file__).resolve().parents[2] / "scripts" / "check_layers.py"


def check(sources, compiled=False):
    with tempfile.TemporaryDirectory() as root:
        objects = []
        for name, text in sources.items():
            path = Path(root, "src", name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
            if compiled:
                objects.append(path.with_suffix(".o"))
                subprocess.check_call(["cc", "-c", path, "-o", objects[-1]])
        return subprocess.run(
            [sys.executable, "-B", CHECK, root, *objects],
            capture_output=True,
            text=True,
            check=False,
        )


class Layers(unittest.TestCase):
    def assert_refused(self, result, words):
        self.assertEqual(result.returncode, 1)
        self.assertIn(words, result.stdout)

    def test_an_include_may_go_down(self):
        result = check({"tree/a.c": '#include "base/b.h"\n', "base/b.h": ""})
        self.assertEqual(result.returncode, 0, result.stdout)

    def test_an_include_may_not_go_up(self):
        result = check({"base/a.c": '#include "tree/b.h"\n', "tree/b.h": ""})
        self.assert_refused(result, "from a higher layer")

    def test_an_include_may_not_hide_its_layer(self):
        for name in ("../tree/b.h", "b.h"):
            result = check({"base/a.c": f'#include "{name}"\n', "tree/b.h": ""})
            self.assert_refused(result, "must give its path")

    def test_a_kernel_may_not_see_starpu(self):
        self.assert_refused(check({"factor/a.c": "#include <starpu.h>\n"}), "not for its layer")

    def test_two_files_may_not_include_each_others_headers(self):
        sources = {"io/a.c": '#include "io/b.h"\n', "io/b.c": '#include "io/a.h"\n'}
        self.assert_refused(check({**sources, "io/a.h": "", "io/b.h": ""}), "circle of includes")

    def test_two_files_may_not_call_each_other(self):
        sources = {
            "io/a.c": "void b(void); void a(void) { b(); }",
            "io/b.c": "void a(void); void b(void) { a(); }",
        }
        self.assert_refused(check(sources, compiled=True), "circle of calls")


if __name__ == "__main__":
    unittest.main()
