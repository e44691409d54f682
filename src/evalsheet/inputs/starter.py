"""A commented config for a prediction file: what `evalsheet init` writes."""

import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path

from evalsheet.config import Config, load_config
from evalsheet.config.domains import built_in_domains
from evalsheet.config.yaml_text import as_yaml
from evalsheet.inputs.columns.infer import UnnamedColumnsError
from evalsheet.inputs.columns.plan import Input, plan_inputs
from evalsheet.inputs.columns.sample import Sample
from evalsheet.inputs.dataset import read_input
from evalsheet.inputs.meaning.scheme import settle
from evalsheet.inputs.rows import Problem
from evalsheet.wording import counted, listing, printable, quoted_listing

MOST_CANDIDATES = 12
MOST_SLICE_VALUES = 12
"""A column with more values is not suggested as a slice."""
_SEVERAL = """\
# Or, to tune a threshold and to compare with a baseline:
# predictions:
#   - {name: new, test: new.csv, validation: new-validation.csv, threshold: tune}
#   - {name: old, test: old.csv}
"""
_SCORE_TYPES = (
    "The scores are not probabilities. Choose `logit` for log-odds, or `rank` with a `threshold` "
    "for any other scale."
)


def starter_config(path: Path) -> str:
    """The text of a config to save beside `path`, with what can be inferred filled in."""
    # Under a macro average no class need be positive, so that choice can be left to the reader.
    config = load_config({"predictions": path.name, "averaging": "macro"}, path.parent)
    try:
        [entry] = plan_inputs(config)
    except UnnamedColumnsError as error:
        return f"predictions: {as_yaml(path.name)}\n\n{_candidates(error.header)}"
    shards = read_input(config, entry)
    problem = settle(config, shards).problem
    are_probabilities = all(s.score_range[0] >= 0 and s.score_range[1] <= 1 for s in shards)
    rows = counted(sum(shard.read for shard in shards), "row")
    paragraphs = [
        _comment(f"A {problem.task} task: {rows} of {quoted_listing(problem.classes)}.")
        + f"predictions: {as_yaml(path.name)}\n",
        _SEVERAL,
        _columns(entry),
        *_positive(problem),
    ]
    if not are_probabilities:
        paragraphs.append(_optional("score_type", "logit", _SCORE_TYPES))
    paragraphs += _others(entry, problem)
    return "\n".join(paragraphs)


def _columns(entry: Input) -> str:
    settings = entry.plan.layout.settings().items()
    lines = "".join(f"  {role}: {as_yaml(column)}\n" for role, column in settings)
    advice = "Check these. A `weight`, a `group` (such as a patient) and a `fold` can be named too."
    return f"{_comment(advice)}columns:\n{lines}"


def _candidates(header: Sequence[str]) -> str:
    names = [as_yaml(name) for name in header[:MOST_CANDIDATES]]
    roles = {
        "truth": "Needed: uncomment the column of true labels.",
        "score": "And the column of the positive class's score,",
        "prediction": "or that of the predicted labels, or both.",
    }
    lines = [
        f"  # {text}\n" + "".join(f"  # {role}: {n}\n" for n in names)
        for role, text in roles.items()
    ]
    return "columns:\n" + "\n".join(lines)


def _positive(problem: Problem) -> Iterator[str]:
    if problem.positive is not None:
        label = as_yaml(problem.classes[problem.positive])
        yield f"{_comment('The class that the model should find.')}positive: {label}\n"
    elif problem.task == "binary":
        choices = "".join(f"# positive: {as_yaml(label)}\n" for label in problem.classes)
        yield _comment("Needed: uncomment the class that the model should find.") + choices


def _others(entry: Input, problem: Problem) -> Iterator[str]:
    """The keys that most evaluations go on to use, as comments."""
    domains = [name for name, domain in built_in_domains().items() if domain.task is None]
    yield _optional("title", "Test results")
    yield _optional("domain", "general", f"Sets F-beta's beta: {listing(domains, 30, 'or')}.")
    if problem.task == "multiclass":
        yield _optional("averaging", "macro", "The headline's: macro, weighted or micro.")
    elif entry.plan.layout.has("score"):
        yield _optional("threshold", "0.5")
    if slices := _slice_candidates(entry):
        yield _optional("slices", as_yaml(slices))
    yield _optional("gates", "[{metric: recall, min: 0.8}]")
    yield _optional("missing", "drop")
    yield _optional("formats", "[html, json, pdf]")


def _slice_candidates(entry: Input) -> list[str]:
    names = entry.plan.layout.free(entry.first)[:100]
    sample = Sample(entry.first)
    sample.load(names)
    rows = len(sample.column(names[0]).cells) if names else 0
    most = min(MOST_SLICE_VALUES, rows / 2)
    return [name for name in names if 2 <= len(sample.spellings(name)) <= most][:5]


def _optional(key: str, example: str, advice: str | None = None) -> str:
    return f"{_comment(advice or Config.model_fields[key].description or '')}# {key}: {example}\n"


def _comment(text: str) -> str:
    return "".join(f"# {line}\n" for line in textwrap.wrap(printable(text), 98))
