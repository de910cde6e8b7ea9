"""The one place where predictions become figures."""

from .bootstrap import Bootstrap, Interval
from .confusion import Confusion, class_codes, macro_f1
from .curves import Sweep
from .metrics import ENOUGH_ROWS, Evaluation, Figures, evaluate, true_alert_share

__all__ = [
    "ENOUGH_ROWS",
    "Bootstrap",
    "Confusion",
    "Evaluation",
    "Figures",
    "Interval",
    "Sweep",
    "class_codes",
    "evaluate",
    "macro_f1",
    "true_alert_share",
]
