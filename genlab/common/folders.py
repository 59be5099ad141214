"""Where genlab's own files are, and where a person's runs go."""

import os
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).resolve().parents[1]
INSTALLED = (PACKAGE / "bundled").is_dir()  # a wheel carries the checkout's other folders here
ROOT = PACKAGE / "bundled" if INSTALLED else PACKAGE.parent

APP = ROOT / "app.py"
DATA = ROOT / "data"
DEMOS = ROOT / "models" / "demo"
BASE = ROOT / "models" / "base"


def home() -> Path:
    """The folder for a person's runs: `models/` in a checkout, or else their user data folder."""
    if chosen := os.environ.get("GENLAB_HOME"):
        return Path(chosen).expanduser().resolve()
    return platformdirs.user_data_path("genlab", appauthor=False) if INSTALLED else ROOT / "models"


def cache_folder() -> Path:
    """The folder for what genlab can download or measure again. It may be deleted."""
    return platformdirs.user_cache_path("genlab", appauthor=False)
