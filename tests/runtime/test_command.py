"""The command's views of a run: compare, traces and pictures."""

import csv
import os
import subprocess
import unittest
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from harness import CommandTest, laplacian

SIDE = 40
SOLVE = ["solve", "A.mtx", "--method=drop", "--leaves=4", "--workers=2"]
SVG = "{http://www.w3.org/2000/svg}"
TAG = 11  # the column of a task's tag, where pj_dump lists StarPU's trace
FXT_TOOL = Path(os.environ["STARPU_TOOLS"], "starpu_fxt_tool")


class GridTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.save("A.mtx", laplacian(SIDE))


class Compare(GridTest):
    def test_every_policy_runs_under_both_mappings(self):
        report = self.report("compare", *SOLVE[1:], "--repeats=2")
        policies = ["eager", "dmda", "ws", "lws", "prio", "dmdas"]
        self.assertEqual(
            [(row["scheduler"], row["mapping"]) for row in report["settings"]],
            [(policy, mapping) for policy in policies for mapping in ("static", "dynamic")],
        )
        self.assertEqual((report["method"], report["leaves"]), ("drop", 4))
        self.assertEqual(report["iterations"], self.report(*SOLVE)["iterations"])
        self.assertTrue(all(row["same_bits"] for row in report["settings"]))
        self.assertEqual(min(row["ratio"] for row in report["settings"]), 1)

    def test_on_one_worker_nothing_moves(self):
        report = self.report("compare", *SOLVE[1:], "--workers=1", "--policies=ws", "--repeats=1")
        placements = [(row["moved"], row["followed"]) for row in report["settings"]]
        self.assertEqual(placements, [(0, 1), (0, 1)])

    def test_the_table_is_markdown(self):
        done = self.call("compare", "A.mtx", "--policies=eager,lws", "--repeats=1")
        rows = [line for line in done.stdout.decode().splitlines() if line.startswith("|")]
        self.assertEqual([row.count("|") for row in rows], [12] * 6)

    def test_a_solve_that_stops_short_shows_in_the_status(self):
        arguments = [*SOLVE[1:], "--policies=lws", "--repeats=1", "--max-iterations=1"]
        self.assertEqual(self.report("compare", *arguments, status=1)["status"], "max_iterations")

    def test_refusals(self):
        self.refusal("no policy 'fastest'", "compare", "A.mtx", "--policies=fastest")
        self.refusal("--policies", "compare", "A.mtx", "--policies=lws,,ws")
        self.refusal("--policies", "compare", "A.mtx", "--policies=" + ",".join(["ws"] * 33))
        self.refusal("--repeats", "compare", "A.mtx", "--repeats=0")


class Traces(GridTest):
    def dump(self, name, kind):
        """The entities of one kind, as pj_dump lists them. It fails on a malformed trace."""
        line = ["pj_dump", "--user-defined", name]
        text = subprocess.check_output(line, cwd=self.folder, text=True)
        rows = csv.reader(text.splitlines(), skipinitialspace=True, quoting=csv.QUOTE_NONE)
        return [row for row in rows if row[0] == kind]

    def test_the_paje_trace_holds_each_recorded_task(self):
        report = self.report(*SOLVE, "--trace=t.paje", "--verbose")
        states = [row for row in self.dump("t.paje", "State") if row[7] != "idle"]
        self.assertEqual(
            Counter((row[1], row[7], int(row[8]), int(row[9])) for row in states),
            Counter(
                (f"worker {task['worker']}", task["name"], task["node"], task["iteration"])
                for task in report["tasks"]
            ),
        )
        busy = sum(task["end"] - task["start"] for task in report["tasks"])
        self.assertAlmostEqual(sum(float(row[5]) for row in states), 1000 * busy, places=2)
        self.assertEqual(
            [row[4] for row in self.dump("t.paje", "Event")],
            [f"iteration {k + 1}" for k in range(report["iterations"])],
        )

    @unittest.skipUnless(FXT_TOOL.exists(), "this StarPU has no FxT")
    def test_starpus_own_trace_has_names_nodes_and_marks(self):
        tracing = {"STARPU_FXT_TRACE": "1", "STARPU_FXT_PREFIX": f"{self.folder}/"}
        report = self.report(*SOLVE, env=os.environ | tracing)
        line = [FXT_TOOL, "-i", *self.folder.glob("prof_file_*")]
        subprocess.run(line, cwd=self.folder, check=True, capture_output=True)
        states = self.dump("paje.trace", "State")
        self.assertLessEqual({"summand", "forward", "backward"}, {row[7] for row in states})
        marks = {row[4] for row in self.dump("paje.trace", "Event")}
        iterations = {f"iteration {k + 1}" for k in range(report["iterations"])}
        self.assertLessEqual({"analyse", "factor", "solve"} | iterations, marks)
        tags = [int(row[TAG], 16) for row in states if row[7] == "factor" and len(row) > TAG]
        self.assertEqual(sorted(tags), list(range(7)))


class Pictures(GridTest):
    def elements(self, name, tag):
        return list(ElementTree.parse(self.folder / name).iter(SVG + tag))

    def test_the_tree_shows_each_nodes_size_and_worker(self):
        nodes = self.report(*SOLVE, "--draw-tree=t.svg", "--verbose")["nodes"]
        texts = [element.text for element in self.elements("t.svg", "text")[1:]]
        self.assertEqual(texts[::2], [f"{t}: {n['own']} unknowns" for t, n in enumerate(nodes)])
        for text, node in zip(texts[1::2], nodes, strict=True):
            self.assertRegex(text, rf"^worker {node['worker']}, [\d.]+ \+ [\d.]+ ms$")

    def test_the_history_plots_each_residual(self):
        history = self.report(*SOLVE, "--draw-history=h.svg", "--verbose")["history"]
        heights = [float(point.get("cy")) for point in self.elements("h.svg", "circle")]
        self.assertAlmostEqual(np.corrcoef(heights, np.log(history))[0, 1], -1, places=4)

    def test_a_small_factor_is_drawn_entry_by_entry(self):
        a = laplacian(10)
        self.save("A.mtx", a)
        fill = self.report(*SOLVE, "--draw-factor=f.svg")["fill"]
        cells = self.elements("f.svg", "g")[0]
        entries = sum(int(cell.get("height")) for cell in cells)
        self.assertEqual(entries, round(fill * (a.nnz + 100) / 2))

    def test_the_pivots_are_a_permutation_with_nodes_and_levels(self):
        report = self.report(*SOLVE, "--pivots=p.mtx")
        place, node, level = self.load("p.mtx").T
        self.assertEqual(sorted(place), list(range(SIDE**2)))
        self.assertTrue(np.all(np.diff(node[np.argsort(place)]) >= 0))
        self.assertEqual((level.min(), level.max()), (1, report["levels"]))

    def test_the_smallest_systems_give_finite_pictures(self):
        for n in (0, 1):
            header = f"%%MatrixMarket matrix coordinate real symmetric\n{n} {n} {n}\n"
            (self.folder / "A.mtx").write_text(header + "1 1 2\n" * n)
            names = ["tree", "history", "factor"]
            self.call("solve", "A.mtx", *(f"--draw-{name}={name}.svg" for name in names))
            for name in names:
                self.assertTrue(self.elements(f"{name}.svg", "text"))
                self.assertNotRegex((self.folder / f"{name}.svg").read_text(), "nan|inf")

    def test_refusals(self):
        self.refusal("needs a file", *SOLVE, "--draw-tree=-")
        self.refusal("absent/f.svg", *SOLVE, "--draw-factor=absent/f.svg", status=3)


if __name__ == "__main__":
    unittest.main()
