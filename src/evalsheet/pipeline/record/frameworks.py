"""Regulatory frameworks, from configs/frameworks or a user's file, mapped to a run's evidence."""

from pathlib import Path

from pydantic import Field, ValidationError

from evalsheet.about import CONFIGS
from evalsheet.config import Config
from evalsheet.config.schema import Section, config_error
from evalsheet.config.yaml_text import YAML_SUFFIXES, read_yaml
from evalsheet.pipeline.record.evidence import NEEDS
from evalsheet.results import Clause, Framework, Results
from evalsheet.wording import quoted, suggestion


class ClauseText(Section):
    clause: str
    asks: str
    needs: list[str] = Field([], description="Names in `NEEDS`.")
    elsewhere: list[str] = Field([], description="What it asks for that no evaluation can show.")


class FrameworkText(Section):
    name: str
    edition: str
    clauses: list[ClauseText] = Field(min_length=1)


def built_in_frameworks() -> dict[str, Path]:
    return {path.stem: path for path in sorted((CONFIGS / "frameworks").glob("*.yaml"))}


def is_framework_file(entry: str) -> bool:
    return entry.lower().endswith(YAML_SUFFIXES)


def load_frameworks(config: Config) -> list[FrameworkText]:
    entries = config.audit.frameworks
    return [_read(_locate(entry, config)) for entry in dict.fromkeys(entries)]


def _locate(entry: str, config: Config) -> Path:
    if is_framework_file(entry):
        return config.folder / Path(entry).expanduser()
    known = built_in_frameworks()
    if entry not in known:
        raise config.error(
            f"unknown framework {quoted(entry)}. {suggestion(entry, known)} "
            "For one of your own, give the path of its YAML file.",
            "audit",
            "frameworks",
            config.audit.frameworks.index(entry),
        )
    return known[entry]


def _read(path: Path) -> FrameworkText:
    content, lines = read_yaml(path)
    try:
        text = FrameworkText.model_validate(content)
    except ValidationError as error:
        keys = error.errors()[0]["loc"]
        message = (
            f"{f'check `{keys[-1]}`. ' if keys else ''}A framework has a `name`, an `edition` and "
            "`clauses`, each with `clause`, `asks`, and the lists `needs` and `elsewhere`."
        )
        raise config_error(path, lines, keys, message) from None
    for index, clause in enumerate(text.clauses):
        for need in clause.needs:
            if need not in NEEDS:
                message = f"no evidence is called {quoted(need)}. {suggestion(need, NEEDS)}"
                raise config_error(path, lines, ("clauses", index, "needs"), message)
    return text


def map_framework(text: FrameworkText, results: Results) -> Framework:
    return Framework(text.name, text.edition, [_map_clause(own, results) for own in text.clauses])


def _map_clause(text: ClauseText, results: Results) -> Clause:
    answers = [NEEDS[need](results) for need in text.needs]
    evidence = [answer.text for answer in answers if answer.is_held]
    missing = [answer.text for answer in answers if not answer.is_held]
    missing += [f"{what} (outside this evaluation)" for what in text.elsewhere]
    return Clause(text.clause, text.asks, evidence, missing)
