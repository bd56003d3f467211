"""How far a job has come and how long it has left, in words."""

from collections import deque
from dataclasses import dataclass

from patchword.gui.widgets.text import size_text
from patchword_core.progress import Step, Unit

# Cached photos fly past and new ones do not, so only the recent pace predicts the rest.
_RECENT_SECONDS = 20.0
_SETTLING_SECONDS = 1.5


@dataclass(frozen=True)
class Status:
    stage: str
    done: int = 0
    total: int | None = None
    unit: Unit = "steps"
    seconds_left: int | None = None

    @property
    def fraction(self) -> float | None:
        return min(1.0, self.done / self.total) if self.total else None

    @property
    def detail(self) -> str:
        """Such as "1,204 of 9,310 · 14 min left"."""
        amount = size_text if self.unit == "bytes" else "{:,}".format
        parts = []
        if self.total:
            parts.append(f"{amount(self.done)} of {amount(self.total)}")
        elif self.done:
            parts.append(amount(self.done))
        if self.seconds_left is not None:
            parts.append(f"{_duration(self.seconds_left)} left")
        return " · ".join(parts)

    @property
    def text(self) -> str:
        return " · ".join(filter(None, (self.stage, self.detail)))


class Pace:
    """An estimate of the time left in the current stage."""

    def __init__(self) -> None:
        self._seen: deque[tuple[float, Step]] = deque()

    def status(self, step: Step, now: float) -> Status:
        seen = self._seen
        if seen and (seen[-1][1].stage != step.stage or seen[-1][1].done > step.done):
            seen.clear()
        if not seen or seen[-1][1] != step:
            seen.append((now, step))
        while len(seen) > 2 and now - seen[1][0] > _RECENT_SECONDS:
            seen.popleft()
        elapsed, advanced = seen[-1][0] - seen[0][0], step.done - seen[0][1].done
        left = None
        if step.total and step.done < step.total and advanced and elapsed >= _SETTLING_SECONDS:
            left = round((step.total - step.done) * elapsed / advanced)
        return Status(step.stage, step.done, step.total, step.unit, left)


def _duration(seconds: int) -> str:
    if seconds < 55:
        return f"{seconds // 5 * 5 + 5} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"
