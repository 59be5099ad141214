"""Whether the pinned torch has a wheel for this Python and machine. Run it before installing.

    python genlab/supported.py

It imports nothing of genlab's, and runs on a Python that is too old for the rest.
"""

from __future__ import annotations

import platform
import sys
import sysconfig

OLDEST, NEWEST = (3, 11), (3, 14)
PLATFORMS = ("linux-x86_64", "linux-aarch64", "win-amd64")


def obstacle(python: tuple[int, int], built_for: str, machine: str, macos: str) -> str | None:
    """`built_for` is as `sysconfig.get_platform()` gives it."""
    if not OLDEST <= python <= NEWEST:
        wanted = f"{OLDEST[0]}.{OLDEST[1]} to {NEWEST[0]}.{NEWEST[1]}"
        reason = "" if python < OLDEST else ", for which its torch and NumPy have no wheels"
        return (
            f"genlab needs Python {wanted}. This is {python[0]}.{python[1]}{reason}. "
            "With make, name another: make run PYTHON=python3.12"
        )
    if not macos:
        return None if built_for in PLATFORMS else f"torch has no wheel for {built_for}."
    if machine != "arm64":
        return "torch has no wheel for Intel Macs, nor for an Intel Python on an Apple chip."
    if int(macos.split(".")[0]) < 14:
        return f"torch needs macOS 14 or later. This is {macos}."
    return None


if __name__ == "__main__":
    version = sys.version_info.major, sys.version_info.minor
    sys.exit(obstacle(version, sysconfig.get_platform(), platform.machine(), platform.mac_ver()[0]))
