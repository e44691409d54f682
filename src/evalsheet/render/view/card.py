"""A model card in the sections of Mitchell et al. (2019), and its metadata for the Hub."""

import re
from dataclasses import dataclass, field
from typing import Any

import yaml

from evalsheet.render.lookup import Lookup
from evalsheet.render.view.summary import Summary, full_title, key_metrics
from evalsheet.wording import listing, one_line, percent

_HUB_TASKS = {"spans": "token-classification", "detection": "object-detection"}


@dataclass
class CardSection:
    title: str
    entries: dict[str, str | None]
    """An entry of None is one that the author has not provided."""
    tables: list[str] = field(default_factory=list)
    charts: list[str] = field(default_factory=list)
    has_findings: bool = False


def card_sections(run: Lookup, summary: Summary) -> list[CardSection]:
    results = run.results

    def prose(**titles: str) -> dict[str, str | None]:
        return {title: results.card.get(key) for key, title in titles.items()}

    slicings = dict.fromkeys(" × ".join(p.slice) for p in run.subject.slices if not p.fold)
    measures = f"The headline is {summary.headline_title}. {results.beta_reason}"
    exact = [
        f" It is {t.value}."
        for t in results.thresholds
        if (t.model, t.label) == (run.subject.name, None)
    ]
    return [
        CardSection(
            "Model Details",
            prose(description="Description", developer="Developer", version="Version", date="Date")
            | prose(model_type="Type", license="Licence", contact="Contact"),
        ),
        CardSection(
            "Intended Use",
            prose(intended_use="Uses", intended_users="Users", out_of_scope="Out of scope"),
        ),
        CardSection(
            "Factors",
            prose(factors="Relevant factors")
            | {"Evaluated factors": listing(slicings, most=20) or "None: no slices were set."},
        ),
        CardSection(
            "Metrics",
            {
                "Measures": measures,
                **({"Positive class": results.positive} if results.positive else {}),
                "Decisions": run.subject.decision + "".join(exact),
                "Uncertainty": f"Each range is a {percent(results.confidence)} interval. "
                f"It treats each {results.unit} as independent of the others.",
            },
            ["label_thresholds", "gates"],
        ),
        CardSection(
            "Evaluation Data",
            prose(dataset="Data set", evaluation_data="Description")
            | {"Size": summary.size}
            | ({"Notes": "\n".join(results.notes)} if results.notes else {}),
            ["accounts"],
        ),
        CardSection("Training Data", prose(training_data="Description")),
        CardSection(
            "Quantitative Analyses",
            {},
            ["classes", "averages", "diagnostic", "models", "slices"],
            ["precision-recall", "reliability"],
        ),
        CardSection("Ethical Considerations", prose(ethical_considerations="Risks")),
        CardSection(
            "Caveats and Recommendations", prose(caveats="From the authors"), has_findings=True
        ),
    ]


def hub_metadata(run: Lookup) -> str:
    """The card's YAML front matter. The Hub has no field for an interval, so `args` holds it."""
    results = run.results
    # Every text on one line, so that none can end the front matter.
    card = {key: one_line(text) for key, text in results.card.items()}
    metrics = []
    for name in run.distinct(*key_metrics(run), "f1", "roc_auc"):
        if (row := run.metric(name)) and row.value is not None:
            args = {"average": row.average, "beta": results.beta if name == "f_beta" else None}
            bounds = {"confidence": results.confidence, "low": row.low, "high": row.high}
            known = {key: value for key, value in (args | bounds).items() if value is not None}
            kind = "f1" if run.title(name) == "F1" else name
            title = full_title(run, name)
            metrics.append({"type": kind, "name": title, "value": row.value, "args": known})
    identifier = re.sub(r"[^\w./-]+", "-", card["dataset"]).strip("-").lower()
    result = {
        "task": {"type": card.get("task") or _HUB_TASKS.get(results.task, "other")},
        "dataset": {"type": identifier or "unnamed", "name": card["dataset"], "split": "test"},
        "metrics": metrics,
    }
    keys: dict[str, Any] = {"license": card["license"]} if "license" in card else {}
    if metrics:
        keys["model-index"] = [{"name": card["name"], "results": [result]}]
    return yaml.safe_dump(keys, sort_keys=False, allow_unicode=True, width=10**6)
