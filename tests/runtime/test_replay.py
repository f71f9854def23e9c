"""The replay, on graphs whose schedules are known, and on a real record."""

import unittest
from pathlib import Path

from harness import COMMAND, CommandTest, laplacian

from replay_model import Machine, critical_path
from replay_record import Batch, Command, Record, Task, read_record, total_seconds


def record_of(*batches):
    return Record(list(batches), {"analyse": 0, "factor": 0, "solve": 0})


def fork(seconds, **members):
    return [Task("work", s, node=k, estimate=s, **members) for k, s in enumerate(seconds)]


def predict(workers, *batches, **machine):
    return Machine(workers, **machine).replay(record_of(*batches))["total"]


class Model(unittest.TestCase):
    def test_long_tasks_go_first(self):
        batch = Batch("factor", fork([1, 1, 1, 1, 4]))
        self.assertEqual([predict(p, batch) for p in (1, 2, 64)], [8, 4, 4])

    def test_dependencies_and_the_calling_thread_are_waited_for(self):
        batch = Batch("factor", [*fork([2, 3]), Task("join", 1, after=(0, 1))], lead=5)
        self.assertEqual(predict(8, batch, batch), 18)
        path = {name: s for (_, name), s in critical_path(record_of(batch)).items() if s}
        self.assertEqual(path, {"work, leaf": 3, "join": 1, "calling thread, before work": 5})

    def test_a_bound_task_waits_for_the_worker_that_factored_its_node(self):
        factor = Batch("factor", fork([3, 1, 1]))  # the last two fall to one worker
        self.assertEqual(predict(2, factor, Batch("solve", fork([1, 5, 5], bound=True))), 3 + 10)
        self.assertEqual(predict(2, factor, Batch("solve", fork([1, 5, 5]))), 3 + 6)

    def test_an_inner_backward_step_does_not_wait_behind_a_leaf(self):
        sweep = [
            Task("backward", 9, node=0, bound=True),
            Task("backward", 1, node=1, inner=True, bound=True),
            Task("backward", 1, after=(1,), node=2, inner=True, bound=True),
        ]
        self.assertEqual(predict(2, Batch("solve", sweep), owner={0: 0, 1: 1, 2: 0}), 9)

    def test_tasks_share_the_bandwidth(self):
        batch = Batch("solve", fork([1] * 4, traffic=10))
        self.assertEqual([predict(4, batch, bandwidth=cap) for cap in (80, 40, 20)], [1, 1, 2])

    def test_submission_is_sequential_and_overlaps_the_work(self):
        batch = Batch("solve", fork([1] * 4), submission=8)
        self.assertEqual([predict(p, batch) for p in (1, 64)], [12, 9])
        self.assertEqual(sum(critical_path(record_of(batch)).values()), 9)


class Recorded(CommandTest):
    def test_a_record_lies_between_its_critical_path_and_its_own_time(self):
        matrix = self.folder / self.save("A.mtx", laplacian(60))
        for method in ("drop", "exact", "auto"):
            report = Command(Path(COMMAND)).record(matrix, 1, leaves=8, method=method)
            record = read_record(report)
            tasks = sum(task.seconds for batch in record.batches for task in batch.tasks)
            gaps = sum(batch.lead + batch.submission for batch in record.batches)
            one, many = (Machine(workers).replay(record)["total"] for workers in (1, 16))
            self.assertAlmostEqual(one, tasks + gaps + sum(record.rest.values()))
            self.assertGreaterEqual(one + 1e-9, total_seconds(report))
            self.assertLessEqual(sum(critical_path(record).values()), many + 1e-9)
            self.assertLess(many, one)

    def test_a_run_on_two_workers_is_refused(self):
        self.save("A.mtx", laplacian(10))
        report = self.report("solve", "A.mtx", "--record=on", "--verbose") | {"workers": 2}
        self.assertRaisesRegex(ValueError, "workers=1", read_record, report)


if __name__ == "__main__":
    unittest.main()
