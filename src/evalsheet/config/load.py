"""From a YAML file or a dict to a `Config` in which every model is complete."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from evalsheet.config.complaints import complaint
from evalsheet.config.domains import look_up_domain
from evalsheet.config.schema import Columns, Config, Model, config_error
from evalsheet.config.yaml_text import YAML_SUFFIXES, KeyPath, read_yaml
from evalsheet.errors import EvalsheetError
from evalsheet.wording import quoted, suggestion


def load_config(
    source: str | os.PathLike[str] | Mapping[str, Any], folder: Path | None = None, **overrides: Any
) -> Config:
    """Load a config file or a dict. Any other path is taken as a prediction file."""
    file = None
    lines: dict[KeyPath, int] = {}
    if isinstance(source, Mapping):
        keys = source
    elif isinstance(source, str | os.PathLike) and Path(source).suffix.lower() in YAML_SUFFIXES:
        file = Path(source)
        keys, lines = read_yaml(file)
    else:
        keys = {"predictions": source}
    if not isinstance(keys, Mapping):
        raise EvalsheetError(f"{file}: a config is a mapping, such as `predictions: test.csv`.")
    try:
        config = Config.model_validate({**keys, **overrides})
    except ValidationError as error:
        raise config_error(file, lines, *complaint(error)) from None
    config._file, config._lines = file, lines
    config._folder = (file.parent if file else folder or _folder_of_paths(config)).absolute()
    _complete(config)
    return config


def _folder_of_paths(config: Config) -> Path:
    """The working folder, unless all paths lead elsewhere: the way there is not for a report."""
    data = [entry for model in config.predictions for entry in (model.test, model.validation)]
    named = [n for n in (config.domain, *config.audit.frameworks) if str(n).endswith(YAML_SUFFIXES)]
    entries = [*data, *named, config.truth, config.logo, config.templates]
    paths = [Path(entry).expanduser() for entry in entries if isinstance(entry, str)]
    if not all(path.is_absolute() for path in paths) or all(
        path.is_relative_to(Path.cwd()) for path in paths
    ):
        return Path()
    folders = [next(filter(Path.is_dir, path.parents), path) for path in paths]
    return Path(os.path.commonpath(folders))


def _complete(config: Config) -> None:
    config.domain = look_up_domain(config)
    config.task = config.task or config.policy.task
    if config.policy.beta is None and config.beta is None and config.task != "detection":
        raise config.error(f"the domain {quoted(config.policy.name)} has no beta.", "domain")
    defaults = zip(config.predictions, _default_names(config.predictions), strict=True)
    config.predictions = [_completed(model, name, config) for model, name in defaults]
    names = [model.name for model in config.predictions]
    for index, model in enumerate(config.predictions):
        if model.name in names[:index]:
            message = f"two models are called {quoted(model.name)}. Give each its own `name`."
            raise config.error(message, "predictions", index)
        _require_tuning_rows(model, index, config)
    if config.baseline is None and len(names) > 1:
        config.baseline = names[-1]
    if config.baseline not in (None, *names):
        message = f"`baseline` names no model. {suggestion(config.baseline or '', names)}"
        raise config.error(message, "baseline")
    _check_tuning(config)
    for column in config.slice_edges:
        if not any(column in slicing for slicing in config.slices):
            raise config.error(f"{quoted(column)} is not in `slices`.", "slice_edges", column)


def _check_tuning(config: Config) -> None:
    if config.tuning.objective == "cost" and config.costs is None:
        raise config.error("`objective: cost` needs `costs`.", "tuning", "objective")
    asked = config.tuning.model_fields_set - {"split"}
    if config.task != "multilabel":
        asked.discard("per_label")  # refused later, as a key of another task
    if asked and all(model.threshold is None for model in config.predictions):
        raise config.error("`tuning` does nothing without `threshold: tune`.", "tuning")


def _default_names(models: list[Model]) -> list[str]:
    """Each test file's stem or, where the files are called alike, its folder."""
    paths = [model.test if isinstance(model.test, str) else "" for model in models]
    stems = [file_stem(path) for path in paths]
    return [
        (stems.count(stem) > 1 and Path(path).parent.name) or stem or "model"
        for path, stem in zip(paths, stems, strict=True)
    ]


def _completed(model: Model, default_name: str, config: Config) -> Model:
    """The model with the shared settings that it does not override."""
    shared, own = (part.model_dump(exclude_unset=True) for part in (config.columns, model.columns))
    inherited = {
        key: getattr(config, key)
        for key in ("threshold", "score_type")
        if key not in model.model_fields_set and model.counts is None
    }
    name = model.name or default_name
    return model.model_copy(update=inherited | {"name": name, "columns": Columns(**shared | own)})


def file_stem(path: str) -> str:
    """A short name for a file, folder or glob.

    >>> file_stem("runs/m.v1.2.csv.gz"), file_stem("m.v1.csv"), file_stem("shards/part-*.parquet")
    ('m.v1.2', 'm.v1', 'part')
    """
    name = re.sub(r"(?i)\.[a-z]\w*(\.(gz|bz2|xz|zst|zip|lz4))?$", "", Path(path).name)
    return re.sub(r"[*?].*", "", name).strip("-_. ")


def _require_tuning_rows(model: Model, index: int, config: Config) -> None:
    if model.threshold == "tune" and model.validation is None and config.tuning.split != "test":
        raise config.error(
            f"`threshold: tune` needs rows to tune on. Give {quoted(model.name)} a `validation` "
            "file, or set `tuning: {split: test}`, which overstates the score and is reported "
            "as an error.",
            *(("threshold",) if config.threshold == "tune" else ("predictions", index)),
        )
