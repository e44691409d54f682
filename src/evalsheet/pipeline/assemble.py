"""Put a run's parts together as `Results`."""

from evalsheet.checks import CHECKS
from evalsheet.config import Config
from evalsheet.config.load import file_stem
from evalsheet.metrics.catalogue import METRICS, metric_title
from evalsheet.pipeline.record.methods import method_notes
from evalsheet.pipeline.run import Run
from evalsheet.results import Estimate, Finding, GateResult, MetricNote, Provenance, Results
from evalsheet.wording import plural


def assemble(
    config: Config,
    run: Run,
    findings: list[Finding],
    gates: list[GateResult],
    provenance: Provenance,
    logo: str | None,
    templates: dict[str, str],
) -> Results:
    problem, cases = run.problem, [model.case for model in run.models]
    subject, metrics = cases[0], _estimates(run)
    differences = [row for case in cases for row in case.differences]
    beta = config.beta or config.policy.beta
    failing = any(f.model == subject.name and f.reaches(config.fail_on) for f in findings)
    names = {row.metric for row in metrics} | {gate.metric for gate in gates}
    test = config.predictions[0].test
    dataset = (file_stem(test) if isinstance(test, str) else "") or "test set"
    return Results(
        title=config.title or f"Evaluation of {subject.name}",
        task=problem.task,
        domain=config.policy.name,
        beta=beta,
        beta_reason=_beta_reason(config),
        clinical=config.policy.clinical,
        headline=subject.headline.metric,
        averaging=None if problem.task == "detection" else problem.averaging,
        positive=None if problem.positive is None else problem.classes[problem.positive],
        classes=problem.classes,
        confidence=config.confidence,
        unit=run.unit,
        weighted=run.weighted,
        passed=not failing and all(gate.passed for gate in gates),
        fail_on=config.fail_on,
        baseline=config.baseline if len(cases) > 1 else None,
        models=[model.report for model in run.models],
        metrics=metrics,
        differences=differences,
        comparisons=[case.comparison for case in cases if case.comparison],
        thresholds=[row for model in run.models for row in model.thresholds],
        findings=findings,
        gates=gates,
        curves=[curve for model in run.models for curve in model.curves],
        notes=run.notes,
        conventions=[f"The intervals treat {plural(run.unit)} as independent.", *run.conventions],
        metric_notes={
            name: MetricNote(metric_title(name, config.headline_beta), metric.meaning)
            for name, metric in METRICS.items()
            if name in names
        },
        method_notes=method_notes([*metrics, *differences]),
        check_notes={finding.check: CHECKS[finding.check].note for finding in findings},
        card={"name": subject.name, "dataset": dataset} | config.card.model_dump(exclude_none=True),
        audit=config.audit.model_dump(exclude_none=True, exclude={"frameworks"}),
        frameworks=[],
        logo=logo,
        templates=templates,
        provenance=provenance,
    )


def _estimates(run: Run) -> list[Estimate]:
    rows = []
    for model in run.models:
        # A fold column can also be a slice column.
        cards = {
            id(card): card for card in [model.case.card, *model.case.slices, *model.case.folds]
        }
        rows += [row for card in cards.values() for row in card.estimates]
    return rows


def _beta_reason(config: Config) -> str:
    domain = config.policy
    if config.beta in (None, domain.beta):
        return domain.why
    usual = f"whose beta is {domain.beta:g}" if domain.beta else "which has none"
    return f"The config sets beta to {config.beta:g}, overriding the domain {domain.name}, {usual}."
