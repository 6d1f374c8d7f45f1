"""The pages that state an export's figures: its floats, results.tex and numbers.tex."""

import re
from collections import Counter

from insdif_cli.analysis.analysis import Analysis
from insdif_cli.document.blocks import Picture
from insdif_cli.document.latex import prose
from insdif_cli.export import floats
from insdif_cli.export.numbers import Numbers
from insdif_cli.export.package.layout import Layout
from insdif_cli.export.parts import Captioned, parts_of
from insdif_cli.export.protocol import paragraph
from insdif_cli.export.request import ExportRequest
from insdif_cli.export.results import Labels, Results
from insdif_cli.export.section import Section
from insdif_cli.report.contents import Contents
from insdif_cli.report.judging import Judged, judge
from insdif_cli.report.titles import latex_titles


def judged_for_print(contents: Contents, request: ExportRequest, layout: Layout) -> list[Judged]:
    public = (layout.public(request.narrowed(each)) for each in contents.analyses)
    return [judge(each, contents.published) for each in public]


class Pages:
    """Files are by their paths in the export. Nothing is drawn yet, since that is slow."""

    def __init__(self, sections: list[Section]) -> None:
        self.texts: dict[str, str] = {}
        self.drawings: dict[str, tuple[Picture, float]] = {}  # each with its width in inches
        self.floats: list[str] = []  # as main.tex inputs them
        numbers = Numbers()
        paragraphs = []
        has_main_comparison = any(not each.study for each in sections)
        for at, (section, scope) in enumerate(zip(sections, _scopes(sections), strict=True)):
            labels = self._add_floats(section, scope, at == 0 and not has_main_comparison)
            for heading, sentences in Results(section, labels, numbers, scope).paragraphs():
                paragraphs.append(paragraph(heading, sentences))
        self.texts["results.tex"] = "\n".join(paragraphs)
        self.texts["numbers.tex"] = numbers.text()

    def _add_floats(self, section: Section, scope: str, is_opening: bool) -> Labels:
        prefix = f"{scope}-" if scope else ""
        labels: Labels = {}
        for kind, part in parts_of(section, is_opening):
            taken = [label for each in labels.values() for label in each]
            if isinstance(part, Picture):
                label = self._add_figure(part, section.whole, prefix, taken)
            else:
                label = self._add_table(part, section.whole, prefix, taken)
            labels.setdefault(kind, []).append(label)
        return labels

    def _add_figure(
        self, picture: Picture, analysis: Analysis, prefix: str, taken: list[str]
    ) -> str:
        name = _slug(picture.title)
        if not f"{name}-".startswith(prefix):
            name = prefix + name
        if f"fig:{name}" in taken:
            name += f"-{sum(label.startswith('fig:') for label in taken)}"
        inches = floats.TEXT_INCHES if picture.needs_two_columns else floats.COLUMN_INCHES
        file = f"figures/{name}.pdf"
        caption = _caption(f"{picture.title}. {picture.caption}", analysis)
        self.drawings[file] = picture, inches
        self._add(f"figures/{name}", floats.figure_float(file, caption, name, inches))
        return f"fig:{name}"

    def _add_table(self, part: Captioned, analysis: Analysis, prefix: str, taken: list[str]) -> str:
        name = prefix + _slug(part.name)
        if f"tab:{name}" in taken or name == prefix:
            name += f"-{len(taken)}"
        titles = latex_titles(analysis.comparison.methods)
        caption = _caption(part.caption, analysis)
        self._add(f"tables/{name}", floats.table_float(part.table, caption, name, titles))
        return f"tab:{name}"

    def _add(self, name: str, text: str) -> None:
        self.floats.append(name)
        self.texts[f"{name}.tex"] = text


def _scopes(sections: list[Section]) -> list[str]:
    """Return what each one's files and macros begin with: its study, and a number if need be."""
    counts = Counter(each.study for each in sections)
    seen = Counter[str | None]()
    scopes = []
    for section in sections:
        seen[section.study] += 1
        number = str(seen[section.study]) if counts[section.study] > 1 else ""
        scopes.append("-".join(filter(None, (number, _slug(section.study or "")))))
    return scopes


def _caption(text: str, analysis: Analysis) -> str:
    """The reference is the only method that a legend names."""
    titles = latex_titles(analysis.comparison.methods)
    if analysis.reference not in titles:
        return prose(text)
    pieces = re.split(rf"(?<![\w-]){re.escape(analysis.reference)}(?![\w-])", text)
    return titles[analysis.reference].join(map(prose, pieces))


def _slug(text: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", text.lower()))[:80]
