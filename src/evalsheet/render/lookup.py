"""Find rows in the results' tables."""

from collections import defaultdict

from evalsheet.results import Average, Difference, Estimate, Results, Slice, nearest_averages

_Key = tuple[str, str | None, tuple[tuple[str, str], ...]]
_Kind = tuple[str, Average | None]


def _key(model: str, label: str | None, slice_: Slice | None) -> _Key:
    return model, label, tuple(sorted(slice_.items())) if slice_ else ()


class Lookup:
    """Without an average or a label, a metric is found under the headline's averaging."""

    def __init__(self, results: Results) -> None:
        self.results, self.subject = results, results.models[0]
        self._metrics: dict[_Key, dict[_Kind, Estimate]] = defaultdict(dict)
        self._differences: dict[_Key, dict[_Kind, Difference]] = defaultdict(dict)
        for row in results.metrics:
            self._metrics[_key(row.model, row.label, row.slice)][row.metric, row.average] = row
        for gap in results.differences:
            self._differences[_key(gap.model, gap.label, gap.slice)][gap.metric, gap.average] = gap

    def metric(
        self,
        name: str,
        model: str | None = None,
        average: Average | None = None,
        label: str | None = None,
        slice: Slice | None = None,
    ) -> Estimate | None:
        rows = self._metrics.get(_key(model or self.subject.name, label, slice), {})
        usual = self.results.averaging or "micro"  # detection's headline is no such average
        kinds = (average,) if average else nearest_averages(usual)
        return next((rows[name, kind] for kind in kinds if (name, kind) in rows), None)

    def difference(
        self, name: str, model: str | None = None, slice: Slice | None = None
    ) -> Difference | None:
        if (own := self.metric(name, model, slice=slice)) is None:
            return None
        return self._differences.get(_key(own.model, None, slice), {}).get((name, own.average))

    def value(self, name: str, model: str | None = None, label: str | None = None) -> float | None:
        row = self.metric(name, model, label=label)
        return row.value if row else None

    def title(self, metric: str) -> str:
        return self.results.metric_notes[metric].title

    def distinct(self, *metrics: str) -> list[str]:
        """Those of some metrics that the run has. F1 is left out after an F-beta that is F1."""
        by_title: dict[str, str] = {}
        for name in metrics:
            if name in self.results.metric_notes:
                by_title.setdefault(self.title(name), name)
        return list(by_title.values())
