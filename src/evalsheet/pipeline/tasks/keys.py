"""Refuse the config keys that a task cannot honour, so that none is silently ignored."""

from collections.abc import Collection

from pydantic import BaseModel

from evalsheet.config import Config

EVERY_TASK_KEYS = frozenset(
    "predictions name test truth title task domain beta baseline gates checks waive fail_on card "
    "audit confidence seed zero_division encoding formats templates logo".split()
)


def refuse_keys_of_other_tasks(config: Config) -> None:
    """Binary and multiclass are inferred, so a forgotten `task` would otherwise pass."""
    columns = [model.columns for model in config.predictions]
    if config.task == "multilabel" and any(own.confidence for own in columns):
        message = "`columns.confidence` does not apply to the multilabel task. Remove it."
        raise config.error(message, "columns", "confidence")
    for task, key, is_set in (
        ("spans", "spans", config.spans.model_dump(exclude_defaults=True)),
        ("multilabel", "label_separator", config.label_separator),
        ("multilabel", "tuning.per_label", not config.tuning.per_label),
    ):
        if is_set and config.task != task:
            message = f"`{key}` is for the {task} task. Set `task: {task}`, or remove it."
            raise config.error(message, *key.split("."))


def refuse_other_keys(config: Config, keys: Collection[str], columns: Collection[str] = ()) -> None:
    """`keys` and `columns` are those that the task honours, at the top or under a model."""
    honoured = {*EVERY_TASK_KEYS, "columns", *keys}
    _refuse(config, config, honoured)
    _refuse(config, config.columns, columns, "columns")
    for index, model in enumerate(config.predictions):
        _refuse(config, model, honoured, "predictions", index)
        _refuse(config, model.columns, columns, "predictions", index, "columns")


def _refuse(
    config: Config, section: BaseModel, honoured: Collection[str], *path: str | int
) -> None:
    for key, field in type(section).model_fields.items():
        value, default = getattr(section, key), field.get_default(call_default_factory=True)
        if key not in honoured and value is not None and (default is None or value != default):
            name = f"columns.{key}" if "columns" in path else key
            message = f"`{name}` does not apply to the {config.task} task. Remove it."
            raise config.error(message, *path, key)
