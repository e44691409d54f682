"""`explain`: the checks, metrics and domains, in the words that the report uses."""

from evalsheet.checks import CHECKS
from evalsheet.cli.terminal import two_columns, wrapped
from evalsheet.config.domains import built_in_domains
from evalsheet.errors import EvalsheetError
from evalsheet.metrics.catalogue import METRICS
from evalsheet.wording import quoted, suggestion


def _domains() -> dict[str, str]:
    return {
        name: (f"Beta {domain.beta:g}. " if domain.beta else "") + domain.why
        for name, domain in built_in_domains().items()
    }


def overview() -> str:
    lists = {
        "Checks": {name: check.note.title for name, check in CHECKS.items()},
        "Metrics": {name: metric.title for name, metric in METRICS.items()},
        "Domains": _domains(),
    }
    parts = [f"{heading}\n{two_columns(lines)}" for heading, lines in lists.items()]
    return "\n\n".join([*parts, "For more on one, run: evalsheet explain NAME"])


def explanation(name: str) -> str:
    if check := CHECKS.get(name):
        note = check.note
        lines = {"Detects": note.detects, "Why it matters": note.why, "What to do": note.remedy}
        if check.settings:
            settings = ", ".join(f"{key}: {value:g}" for key, value in check.settings.items())
            lines["Settings"] = f"checks: {{{name}: {{{settings}}}}}"
        return f"{name} ({check.severity}): {note.title}\n\n{two_columns(lines)}"
    if metric := METRICS.get(name):
        return f"{name}: {metric.title}\n\n{wrapped(metric.meaning, '  ')}"
    if name in (domains := _domains()):
        return f"{name}: a domain\n\n{wrapped(domains[name], '  ')}"
    advice = suggestion(name, [*CHECKS, *METRICS, *domains])
    raise EvalsheetError(f"No check, metric or domain {quoted(name)}. {advice}")
