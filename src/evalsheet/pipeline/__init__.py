"""The stages in order: a config in, `Results` out."""

from typing import Any

from evalsheet.checks import run_checks, validate_checks
from evalsheet.config import Config
from evalsheet.gates import judge_gates, validate_gates
from evalsheet.pipeline.assemble import assemble
from evalsheet.pipeline.comparing import compare_models
from evalsheet.pipeline.record.frameworks import load_frameworks, map_framework
from evalsheet.pipeline.record.provenance import Recorder
from evalsheet.pipeline.record.theme import read_logo, read_templates
from evalsheet.pipeline.run import Progress, Run
from evalsheet.pipeline.tasks.classification import run_classification
from evalsheet.pipeline.tasks.keys import refuse_keys_of_other_tasks
from evalsheet.results import Results


def run_pipeline(
    config: Config, client: Any = None, progress: Progress = lambda _: None
) -> Results:
    validate_checks(config)
    validate_gates(config)
    refuse_keys_of_other_tasks(config)
    frameworks = load_frameworks(config)
    logo, templates = read_logo(config), read_templates(config)
    with Recorder(config) as recorder:
        run = _run_task(config, client, progress)
        progress("Comparing and checking")
        compare_models(config, run)
        cases = [model.case for model in run.models]
        findings = [finding for case in cases for finding in run_checks(case)]
        gates = judge_gates(config, cases, lambda label, at: run.label_of(label, config, at))
        results = assemble(config, run, findings, gates, recorder.provenance(), logo, templates)
    results.frameworks = [map_framework(text, results) for text in frameworks]
    return results


def _run_task(config: Config, client: Any, progress: Progress) -> Run:
    # Each task is imported when it is run: some need an optional library.
    if client is not None:
        from evalsheet.pipeline.cluster import run_on_cluster

        return run_on_cluster(config, client, progress)
    if config.task == "spans":
        from evalsheet.pipeline.tasks.spans import run_spans

        return run_spans(config, progress)
    if config.task == "detection":
        from evalsheet.pipeline.tasks.detection import run_detection

        return run_detection(config, progress)
    return run_classification(config, progress)
