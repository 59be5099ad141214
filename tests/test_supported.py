import subprocess
import sys

import pytest

from genlab import supported


@pytest.mark.parametrize(
    ("machine", "cause"),
    [
        (((3, 11), "linux-aarch64", "aarch64", ""), None),
        (((3, 14), "win-amd64", "AMD64", ""), None),
        (((3, 12), "macosx-10.13-universal2", "arm64", "26.1"), None),
        (((3, 9), "linux-x86_64", "x86_64", ""), "3.11 to 3.14. This is 3.9."),
        (((3, 15), "linux-x86_64", "x86_64", ""), "no wheels"),
        (((3, 12), "macosx-10.13-universal2", "x86_64", "14.5"), "Intel Macs"),
        (((3, 12), "macosx-11.0-arm64", "arm64", "13.6"), "macOS 14"),
        (((3, 12), "win32", "AMD64", ""), "no wheel for win32"),
        (((3, 12), "win-arm64", "ARM64", ""), "no wheel for win-arm64"),
    ],
)
def test_a_machine_without_wheels_is_told_why(machine, cause):
    found = supported.obstacle(*machine)
    assert cause in found if cause else found is None


def test_it_runs_with_nothing_installed():
    assert subprocess.run([sys.executable, "-S", supported.__file__]).returncode == 0
