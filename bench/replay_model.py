"""Predict a recorded solve's time on more workers, by list scheduling of its tasks."""

from __future__ import annotations

import heapq
import math
from collections import defaultdict
from dataclasses import dataclass, field

from replay_record import PHASES, Batch, Record, Task

ANY = -1  # the queue of the tasks that any worker may take
SUBMITTER = 0


def _successors(tasks: list[Task]) -> list[list[int]]:
    successors: list[list[int]] = [[] for _ in tasks]
    for k, task in enumerate(tasks):
        for earlier in task.after:
            successors[earlier].append(k)
    return successors


def _priorities(batch: Batch, successors: list[list[int]]) -> list[float]:
    """Lowest first. PCG puts inner nodes before leaves; otherwise long estimated paths lead."""
    path = [0.0] * len(batch.tasks)
    for k in reversed(range(len(path))):
        path[k] = batch.tasks[k].estimate + max((path[s] for s in successors[k]), default=0)
    if batch.phase == "solve":
        return [task.estimate if task.inner else 1e9 - task.estimate for task in batch.tasks]
    return [-length for length in path]


@dataclass
class Machine:
    """Identical workers that share `bandwidth` bytes a second."""

    workers: int
    bandwidth: float = math.inf
    owner: dict[int, int] = field(default_factory=dict)  # of each node, once it is factored

    def replay(self, record: Record) -> dict[str, float]:
        """The predicted seconds of each phase, and their total."""
        seconds = dict(record.rest)
        for batch in record.batches:
            seconds[batch.phase] += batch.lead + _Schedule(self, batch).run()
        return {**seconds, "total": sum(seconds.values())}


class _Schedule:
    """One batch in progress. No worker rests while there is a task that it may take."""

    def __init__(self, machine: Machine, batch: Batch) -> None:
        self.machine, self.batch, self.tasks = machine, batch, batch.tasks
        self.successors = _successors(self.tasks)
        self.priority = _priorities(batch, self.successors)
        self.waits = [len(task.after) + 1 for task in self.tasks]  # for its submission too
        self.ready: dict[int, list[tuple[float, int]]] = defaultdict(list)
        self.running: dict[int, int] = {}  # each busy worker's task
        self.left: dict[int, float] = {}  # and its seconds to go, at full speed
        self.submitted = 0

    def _queue_of(self, task: Task, releaser: int) -> int:
        if not task.bound:
            return ANY
        owner = self.machine.owner[task.node]
        in_leaf = owner in self.running and not self.tasks[self.running[owner]].inner
        return releaser if task.name == "backward" and task.inner and in_leaf else owner

    def _release(self, k: int, releaser: int) -> None:
        self.waits[k] -= 1
        if self.waits[k] == 0:
            queue = self.ready[self._queue_of(self.tasks[k], releaser)]
            heapq.heappush(queue, (self.priority[k], k))

    def _next_submission(self) -> float:
        count = len(self.tasks)
        if self.submitted == count:
            return math.inf
        return self.batch.submission * (self.submitted + 1) / count

    def _start_tasks(self) -> None:
        for worker in range(self.submitted < len(self.tasks), self.machine.workers):
            queue = self.ready[worker] or self.ready[ANY]
            if queue and worker not in self.running:
                _, k = heapq.heappop(queue)
                self.running[worker], self.left[worker] = k, self.tasks[k].seconds
                if not self.tasks[k].bound:
                    self.machine.owner[self.tasks[k].node] = worker

    def _speed(self) -> float:
        """Tasks that together ask for more than the bandwidth all slow down alike."""
        demand = sum(self.tasks[k].traffic / self.tasks[k].seconds for k in self.running.values())
        return min(1, self.machine.bandwidth / demand) if demand else 1

    def run(self) -> float:
        """The seconds until its last task ends."""
        now = 0.0
        while True:
            while self._next_submission() <= now:
                self._release(self.submitted, SUBMITTER)
                self.submitted += 1
            self._start_tasks()
            if not self.running and self.submitted == len(self.tasks):
                return now
            speed, least = self._speed(), min(self.left.values(), default=math.inf)
            then = min(now + least / speed, self._next_submission())
            progress = least if then == now + least / speed else (then - now) * speed
            now = then
            for worker in list(self.running):
                self.left[worker] -= progress
                if self.left[worker] <= 0:
                    del self.left[worker]
                    for later in self.successors[self.running.pop(worker)]:
                        self._release(later, worker)


def _label(task: Task) -> str:
    return task.name if task.node < 0 else f"{task.name}, {'inner' if task.inner else 'leaf'}"


def critical_path(record: Record) -> dict[tuple[str, str], float]:
    """What is left with unlimited workers: seconds by phase and by the name of the work."""
    path: dict[tuple[str, str], float] = defaultdict(float)
    for batch in record.batches:
        tasks, step = batch.tasks, batch.submission / len(batch.tasks)
        end: list[float] = []
        cause: list[int | None] = []  # the task that each had to wait for longest, if any
        for k, task in enumerate(tasks):
            latest = max(task.after, key=end.__getitem__, default=None)
            start = max(step * (k + 1), 0 if latest is None else end[latest])
            cause.append(latest if start > step * (k + 1) else None)
            end.append(start + task.seconds)
        link: int | None = end.index(max(end))
        while link is not None:
            path[batch.phase, _label(tasks[link])] += tasks[link].seconds
            if cause[link] is None:
                path[batch.phase, "submission"] += step * (link + 1)
            link = cause[link]
        path[batch.phase, f"calling thread, before {tasks[0].name}"] += batch.lead
    for phase in PHASES:
        path[phase, "calling thread, at the ends"] += record.rest[phase]
    return path
