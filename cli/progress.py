"""One progress display for the whole training flow."""

from typing import TYPE_CHECKING

from rich.progress import BarColumn, Progress, SpinnerColumn, TaskID, TextColumn, TimeElapsedColumn

from .console import err, printable

if TYPE_CHECKING:
    from ..tasks.train.work import Task


class TrainingDisplay(Progress):
    """A bar for the whole and a line for each running task; off a terminal, a line as each task ends."""

    def __init__(self) -> None:
        columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
        super().__init__(*columns, console=err, transient=True, refresh_per_second=4, disable=not err.is_terminal)
        self.whole = self.add_task("Getting ready to train", total=None)
        self.lines: dict[str, TaskID] = {}
        self.planned = self.ended = 0

    def watch(self, tasks: "list[Task]") -> "TrainingDisplay":
        self.planned = len(tasks)
        self.update(self.whole, total=sum(task.cost for task in tasks))
        return self

    def __call__(self, task: "Task", event: str) -> None:
        if event == "started":
            self.lines[task.key] = self.add_task(printable(task.name), total=None)
        else:
            line = self.lines.pop(task.key)
            seconds = next(shown.elapsed for shown in self.tasks if shown.id == line)
            self.remove_task(line)
            self.ended += 1
            self.advance(self.whole, task.cost)
            if event == "failed" or not err.is_terminal:
                err.print(f"  [{self.ended}/{self.planned}] {printable(task.name)} {event} in {seconds:.0f} s")
        self.update(self.whole, description=f"Training: {self.ended} of {self.planned} tasks done")
