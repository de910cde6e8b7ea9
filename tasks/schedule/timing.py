"""When scheduled runs happen."""

from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError
from tzlocal import get_localzone_name

from ...errors import RarewatchError

_FIELDS = 'Give five fields (minute, hour, day, month, weekday) in quotes: "0 2 * * *" is 02:00 every day.'


@dataclass(frozen=True)
class Timing:
    cron: str
    timezone: str

    @classmethod
    def parse(cls, cron: str, timezone: str | None) -> "Timing":
        timing = cls(" ".join(cron.split()), timezone or get_localzone_name() or "UTC")
        if timing.timezone not in available_timezones():
            raise RarewatchError(
                f"'{timing.timezone}' is no time zone. Give --timezone one such as Europe/Paris or UTC."
            )
        try:
            # Programs disagree on whether a sixth field comes first or last.
            if len(cron.split()) != 5:
                raise CronSimError("Wrong number of fields")
            next(timing._times())
        except (CronSimError, StopIteration) as error:
            raise timing.refusal(str(error).lower() or "that day never comes") from None
        return timing

    def refusal(self, cause: str) -> RarewatchError:
        return RarewatchError(f"--cron: '{self.cron}' is no schedule: {cause}. {_FIELDS}")

    def _times(self) -> CronSim:
        return CronSim(self.cron, datetime.now(ZoneInfo(self.timezone)))

    def __str__(self) -> str:
        return f"{self._times().explain()}, {self.timezone} time. Next: {next(self._times()):%Y-%m-%d %H:%M %Z}"
