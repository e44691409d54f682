"""What each chart shows."""

from collections.abc import Callable, Iterator

from evalsheet.render.charts.chart import Chart, Guide, Series
from evalsheet.render.lookup import Lookup
from evalsheet.results import Curve
from evalsheet.wording import figure, quoted

MOST_LINES = 6
ISO_SCORES = (0.2, 0.4, 0.6, 0.8)


def chart_specs(run: Lookup) -> dict[str, Chart]:
    builders: list[Callable[[Lookup], Iterator[tuple[str, Chart]]]]
    builders = [_precision_recall, _roc, _by_threshold, _reliability, _scores, _decision]
    return {name: chart for build in builders for name, chart in build(run)}


def _overlaid(run: Lookup, label: str | None) -> dict[str, Curve]:
    """Each model's curve for one class."""
    curves = [curve for curve in run.results.curves if curve.label == label]
    return {curve.model: curve for curve in curves[:MOST_LINES]}


def _curves(run: Lookup) -> tuple[dict[str, Curve], str]:
    """The curves to draw together, by legend entry, and a sentence on which they are."""
    results = run.results
    if results.positive is not None:
        return _overlaid(run, results.positive), ""
    own = {c.label or c.model: c for c in results.curves if c.model == run.subject.name}
    occurring = sum(row.rows > 0 for row in run.subject.counts)
    if len(own) < MOST_LINES or len(own) == occurring:
        return own, " Each class is set against the rest." if results.task == "multiclass" else ""
    return own, f" These are the weakest {len(own)} of {occurring:,} classes."


def _point(run: Lookup, curve: Curve, x: str, y: str) -> tuple[float, float] | None:
    across, up = (run.value(metric, curve.model, curve.label) for metric in (x, y))
    return None if across is None or up is None else (across, up)


def _precision_recall(run: Lookup) -> Iterator[tuple[str, Chart]]:
    curves, which = _curves(run)
    if not curves:
        return
    yield "precision-recall", _steps_chart(run, curves, "Precision against recall", which)
    if run.results.positive is None:
        weakest = min(curves, key=lambda label: run.value(run.results.headline, None, label) or 0)
        if len(models := _overlaid(run, weakest)) > 1:
            title = f"Each model on the weakest class, {quoted(weakest)}"
            yield "weakest-class", _steps_chart(run, models, title, "")


def _steps_chart(run: Lookup, curves: dict[str, Curve], title: str, which: str) -> Chart:
    series = [
        Series(
            name if curve.recall else f"{name} (nothing found)",
            [0, *curve.recall] if curve.recall else [],
            curve.precision[:1] + curve.precision,
            "steps",
            _point(run, curve, "recall", "precision"),
        )
        for name, curve in curves.items()
    ]
    beta = run.results.beta or 1
    guides = [_contour(score, beta) for score in ISO_SCORES]
    caption = (
        "Nearer the top right is better. A dot is the operating point. "
        f"Each faint contour joins points of equal F{beta:g}."
    )
    shares = {curve.prevalence for curve in curves.values()}
    if len(shares) == 1 and (share := shares.pop()) is not None:
        guides.append(Guide([1, 0], [share, share], "no skill"))
        caption += f" A model with no skill stays at the prevalence, {figure(share)}."
    if run.results.task == "detection":
        caption += " A box is right at an IoU of 0.5 or more."
    return Chart(title, caption + which, "Recall", "Precision", series, guides)


def _contour(score: float, beta: float) -> Guide:
    """F = (1 + β²) P R / (β² P + R), solved for P, from where P is 1 to where R is."""
    start = score * beta**2 / (1 + beta**2 - score)
    recall = [start + (1 - start) * (step / 24) ** 3 for step in range(25)]
    precision = [score * r / ((1 + beta**2) * r - score * beta**2) for r in recall]
    return Guide(recall, precision, f"{score:g}", is_faint=True)


def _roc(run: Lookup) -> Iterator[tuple[str, Chart]]:
    curves, which = _curves(run)
    series = []
    for name, curve in curves.items():
        if curve.false_positive_rate:
            point = _point(run, curve, "specificity", "recall")
            mark = point and (1 - point[0], point[1])
            series.append(
                Series(name, [0, *curve.false_positive_rate], [0, *curve.recall], mark=mark)
            )
    if series:
        caption = (
            "Nearer the top left is better, and the diagonal is chance. The curve ignores how "
            f"rare the class is, so it does not show how many alarms are false.{which}"
        )
        guides = [Guide([0, 1], [0, 1])]
        yield "roc", Chart("ROC curve", caption, "False positive rate", "Recall", series, guides)


def _by_threshold(run: Lookup) -> Iterator[tuple[str, Chart]]:
    results = run.results
    curve = _overlaid(run, results.positive).get(run.subject.name)
    if results.positive is None or curve is None:
        return
    cuts = [row.value for row in results.thresholds if row.model == curve.model]
    low, high = min(curve.threshold + cuts), max(curve.threshold + cuts)
    span = (0, 1) if run.subject.histogram and low >= 0 and high <= 1 else (low, high)
    in_use = " The upright line is the threshold in use." if cuts else ""
    warning = " These are test rows: a threshold picked here would flatter the model."

    def chart(
        title: str, caption: str, y_label: str, lines: dict[str, list[float]], top: float
    ) -> Chart:
        # From the lowest score up: a threshold between two scores acts as the higher one.
        series = [
            Series(name, curve.threshold[::-1], y[::-1], "steps") for name, y in lines.items()
        ]
        guides = [Guide([cut, cut], [0, top]) for cut in cuts]
        return Chart(
            title, caption + in_use + warning, "Threshold", y_label, series, guides, span, (0, top)
        )

    lines = {
        run.title("f_beta"): curve.f_beta,
        "Precision": curve.precision,
        "Recall": curve.recall,
    }
    caption = "A higher threshold flags fewer rows, which trades recall for precision."
    yield "threshold", chart("Scores against the threshold", caption, "Value", lines, 1)
    if curve.cost:
        lines, top = {curve.model: curve.cost}, max(curve.cost) or 1
        yield (
            "cost",
            chart("Cost against the threshold", "Lower is better.", "Cost per row", lines, top),
        )


def _reliability(run: Lookup) -> Iterator[tuple[str, Chart]]:
    series = [
        Series(
            model.name,
            [part.predicted for part in model.calibration],
            [part.observed for part in model.calibration],
            "points",
            spread=[(part.low, part.high) for part in model.calibration],
        )
        for model in run.results.models[:MOST_LINES]
        if model.calibration
    ]
    if series:
        caption = (
            "Each point is a bin of rows, with its interval. Points on the diagonal mean "
            "that the probabilities can be taken at face value."
        )
        is_top_class = run.results.task == "multiclass"
        x_label = "Probability of the top class" if is_top_class else "Predicted probability"
        # A rare class keeps every point near zero.
        top = max(max(*line.x, *(high for _, high in line.spread or [])) for line in series)
        span = 0, min(1, 1.1 * top) or 1
        guides, labels = [Guide([*span], [*span])], (x_label, "Observed rate")
        yield "reliability", Chart("Reliability", caption, *labels, series, guides, span, span)


def _scores(run: Lookup) -> Iterator[tuple[str, Chart]]:
    histogram, positive = run.subject.histogram, run.results.positive
    if histogram is None or positive is None:
        return
    other = next((label for label in run.results.classes if label != positive), "other")
    shares = {positive: histogram.positive, other: histogram.negative}
    series = [Series(name, histogram.edges, y[:1] + y, "area") for name, y in shares.items()]
    caption = "Each class's rows, by the probability they were given. Less overlap is better."
    labels = "Predicted probability", "Share of the class"
    top = max(histogram.positive + histogram.negative)
    yield "scores", Chart("Scores by true class", caption, *labels, series, y_range=(0, top))


def _decision(run: Lookup) -> Iterator[tuple[str, Chart]]:
    if (own := run.subject.decision_curve) is None:
        return
    series = [
        Series(model.name, model.decision_curve.threshold, model.decision_curve.model)
        for model in run.results.models[: MOST_LINES - 1]
        if model.decision_curve
    ]
    series.append(Series("Treat all", own.threshold, own.treat_all))
    top = max(max(line.y) for line in series)
    caption = (
        "Net benefit counts true positives, less false ones weighed by the odds of the risk at "
        "which one would act. The model helps where it is above both treating all and zero."
    )
    labels, none = ("Risk at which one acts", "Net benefit per row"), Guide([0, 1], [0, 0])
    span = (-top / 4, top) if top > 0 else (-1, 1)
    yield "decision", Chart("Decision curve", caption, *labels, series, [none], y_range=span)
