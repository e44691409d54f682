"""Fill the templates with one evaluation."""

import base64
import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cache, cached_property
from typing import Any

from jinja2 import ChoiceLoader, DictLoader, FileSystemLoader, StrictUndefined, TemplateError
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import Markup

from evalsheet.about import TEMPLATES
from evalsheet.errors import EvalsheetError
from evalsheet.render.charts.chart import Chart
from evalsheet.render.charts.specs import chart_specs
from evalsheet.render.charts.studio import Pictures, Studio, draw_here
from evalsheet.render.escaping import for_html, for_markdown, with_code
from evalsheet.render.lookup import Lookup
from evalsheet.render.view import TABLES
from evalsheet.render.view.card import card_sections
from evalsheet.render.view.record import NOT_PROVIDED, gate_name, gate_sentence
from evalsheet.render.view.summary import summarise
from evalsheet.render.view.table import Table
from evalsheet.results import Results
from evalsheet.storage import results_json
from evalsheet.wording import figure, percent, quoted, signed, suggestion

_FILTERS = (figure, signed, percent, quoted, gate_name, gate_sentence, with_code, for_markdown)


@dataclass
class Section:
    id: str
    title: Markup
    body: Markup


class Renderer:
    def __init__(self, results: Results, studio: Studio = draw_here) -> None:
        self.results, self.studio = results, studio
        self.run = Lookup(results)
        self.summary = summarise(self.run)
        self.lacking: set[str] = set()
        """The characters that were drawn as boxes."""
        self._order: Callable[[], Pictures] | None = None
        self._html = self._environment(for_html)
        self._markdown = self._environment(for_markdown)

    def page(self, template: str) -> str:
        """An HTML document, with its charts inside it."""
        # Ordered now and filled in last, so that they can be drawn while the text is.
        self._order_pictures()
        html = self.text(template)
        return re.sub(r'(?<=src=")chart:([\w-]+)', lambda name: self._url(name[1]), html)

    def text(self, template: str, **values: Any) -> str:
        environment = self._markdown if template.endswith(".md") else self._html
        try:
            return environment.get_template(template).render(values)
        except (TemplateError, TypeError, ValueError, ArithmeticError, RecursionError) as error:
            if not self.results.templates:
                raise
            line = f", line {error.lineno}" if hasattr(error, "lineno") else ""
            place = getattr(error, "name", None) or template
            raise EvalsheetError(f"`templates`: {place}{line}: {error}.") from error

    @cached_property
    def charts(self) -> dict[str, Chart]:
        return chart_specs(self.run)

    def _order_pictures(self) -> Callable[[], Pictures]:
        self._order = self._order or cache(self.studio(self.charts))
        return self._order

    def picture(self, name: str) -> bytes:
        collect = self._order_pictures()
        svg, lacking = collect()[name]
        self.lacking.update(lacking)
        return svg.encode()

    def _url(self, name: str) -> str:
        return "data:image/svg+xml;base64," + base64.b64encode(self.picture(name)).decode()

    def _environment(self, escape: Callable[[Any], Any]) -> SandboxedEnvironment:
        # Sandboxed, since the templates in someone else's results.json are run too.
        environment = SandboxedEnvironment(
            loader=ChoiceLoader([DictLoader(self.results.templates), FileSystemLoader(TEMPLATES)]),
            autoescape=True,
            finalize=escape,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
        environment.filters |= {function.__name__: function for function in _FILTERS}
        environment.globals |= {
            "results": {field.name: getattr(self.results, field.name) for field in fields(Results)},
            "subject": self.run.subject,
            "summary": self.summary,
            "metric": self.run.metric,
            "tables": self._tables,
            "charts": lambda *names: {n: self.charts[n] for n in names if n in self.charts},
            "sections": self._sections,
            "card": lambda: card_sections(self.run, self.summary),
            "marker": hashlib.sha256(self.results.title.encode()).hexdigest()[:12],
            "results_hash": lambda: hashlib.sha256(results_json(self.results)).hexdigest(),
            "not_provided": NOT_PROVIDED,
        }
        return environment

    def _tables(self, *names: str) -> list[Table]:
        if unknown := [name for name in names if name not in TABLES]:
            raise ValueError(f"no table {unknown[0]}. {suggestion(unknown[0], TABLES)}")
        return [table for name in names for table in TABLES[name](self.run) if table.rows]

    def _sections(self, *names: str, **values: Any) -> list[Section]:
        """The partials that have something to show. Each is titled by its first heading."""
        found = []
        for name in names:
            if body := self.text(f"sections/{name}.html", **values).strip():
                heading = re.search(r"<h2[^>]*>(.*?)</h2>", body, re.DOTALL)
                found.append(Section(name, Markup(heading[1] if heading else name), Markup(body)))
        return found
