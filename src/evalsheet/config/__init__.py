"""The config: its schema, and how YAML or a dict becomes a checked `Config`."""

from evalsheet.config.load import load_config
from evalsheet.config.schema import Columns, Config, Domain, Gate, Model

__all__ = ["Columns", "Config", "Domain", "Gate", "Model", "load_config"]
