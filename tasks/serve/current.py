"""The model that a service answers with, which follows its folder."""

from collections.abc import Callable
from pathlib import Path
from threading import Event

from ..detector import Detector, load
from ..model_card import stamp

_POLL_SECONDS = 0.5


class Current:
    """A request takes `detector` once, so a swap never touches one that is under way."""

    def __init__(self, folder: Path, tell: Callable[[str], None]) -> None:
        # Not resolved, so that a link can be pointed at a new model.
        self._folder, self._tell = folder.absolute(), tell
        self._seen = stamp(self._folder)
        self.detector = self._load()
        self.problem: str | None = None

    def follow(self, stop: Event) -> None:
        while not stop.wait(_POLL_SECONDS):
            self.refresh()

    def refresh(self) -> None:
        # Between the two renames of a swap there is no folder, and the last model stays.
        if (now := stamp(self._folder)) in (self._seen, None):
            return
        self._seen = now
        try:
            self.detector, self.problem = self._load(), None
            self._tell(f"Now serving {self.detector.card.name}.")
        except Exception as error:  # any that escaped would end the following of the folder for good
            self.problem = str(error)
            self._tell(f"Still serving {self.detector.card.name}. {error}")

    def _load(self) -> Detector:
        detector = load(self._folder)
        detector.warm_up(large_batches=True)
        return detector
