"""The controls for how long a run trains, and where."""

from dataclasses import replace

from genlab import limits
from genlab.hosting.choices import Choice
from genlab.training.config import Budget
from genlab.training.device_choice import choose_device
from genlab.ui.binding import number, saved, select
from genlab.ui.visitor import workspace

DEVICE = Choice("device", str, "auto")
DEVICE_NAMES = {"auto": "Auto", "cpu": "CPU", "cuda": "CUDA", "mps": "Apple MPS"}


def longest_seconds(wanted: float = limits.TRAINING_SECONDS) -> int:
    caps = workspace().caps
    return max(int(min(wanted, caps.max_seconds) if caps else wanted), 1)


class BudgetInputs:
    def __init__(self, name: str, usual_seconds: float) -> None:
        self.seconds = Choice(f"{name}.seconds", int, longest_seconds(usual_seconds))
        self.device = replace(DEVICE, name=f"{name}.device")

    def show(self, label: str = "Seconds, at most") -> None:
        self.show_seconds(label)
        self.show_device()

    def show_seconds(self, label: str = "Seconds, at most") -> None:
        number(label, self.seconds, 1, longest_seconds(), step=5, width=150)

    def show_device(self) -> None:
        select("Device", self.device, DEVICE_NAMES, width=170)

    def budget(self) -> Budget:
        """Its device is still as the person chose it, so it may be "auto" or absent."""
        return Budget(seconds=longest_seconds(saved(self.seconds)), device=saved(self.device))


def on_present_device(budget: Budget) -> Budget:
    return replace(budget, device=choose_device(budget.device))
