"""What this installation is: its version, and where its templates, configs and examples are."""

from pathlib import Path

VERSION = "0.1.0"

_PACKAGE = Path(__file__).resolve().parent
_CHECKOUT = _PACKAGE.parents[1]
# A wheel carries the folders inside the package; a checkout keeps them beside src/.
_ROOT = _CHECKOUT if _PACKAGE.parent.name == "src" else _PACKAGE / "bundled"

TEMPLATES = _ROOT / "templates"
CONFIGS = _ROOT / "configs"
EXAMPLES = _ROOT / "examples"
