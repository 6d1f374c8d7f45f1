"""The figures that a paper's text may quote, as macros, so that another export updates them."""

import re

from insdif_cli.analysis.analysis import ALL, Analysis
from insdif_cli.report.tables import WIN_TIE_LOSS

TALLIES = dict(zip(WIN_TIE_LOSS, ("wins", "ties", "losses"), strict=True))
_HEAD = r"""% \input this file once, and quote a figure by its key, as in \insdif{KEY}.
% An unknown key is an error, so a result that is gone cannot stay in the text.
\providecommand{\insdif}[1]{\ifcsname insdif:\detokenize{#1}\endcsname
  \csname insdif:\detokenize{#1}\endcsname\else\errmessage{No figure \detokenize{#1}}\fi}
\providecommand{\insdifdefine}[2]{\expandafter\def\csname insdif:\detokenize{#1}\endcsname{#2}}
"""


class Numbers:
    def __init__(self) -> None:
        self._values: dict[str, str] = {}
        self._keys: dict[tuple[str, ...], str] = {}

    def define(self, *parts: str, value: object) -> str:
        """Return the macro that gives this value."""
        parts = tuple(filter(None, parts))
        if parts not in self._keys:
            key = "/".join(map(_safe, parts))
            self._keys[parts] = f"{key}-{len(self._keys)}" if key in self._values else key
            self._values[self._keys[parts]] = str(value)
        return rf"\insdif{{{self._keys[parts]}}}"

    def define_cells(self, analysis: Analysis, scope: str) -> None:
        for cell in analysis.cells[analysis.cells.dataset != ALL].itertuples():
            where = cell.dataset, cell.metric, analysis.untitled(cell.learner)
            self.define(scope, "mean", *where, value=f"{cell.mean:.{analysis.digits}f}")
            if cell.n > 1:
                self.define(scope, "std", *where, value=f"{cell.std:.{analysis.digits}f}")

    def define_standings(self, analysis: Analysis, scope: str) -> None:
        for metric, result in analysis.rankings.items():
            self.define(scope, "friedman-p", metric, value=f"{result.p_value:.2g}")
            for method, rank in result.ranks.items():
                self.define(scope, "rank", metric, analysis.untitled(method), value=f"{rank:.2f}")
        cells = analysis.cells[analysis.cells.dataset != ALL]
        for rival, outcomes in cells[cells.outcome.isin(TALLIES)].groupby("learner").outcome:
            for outcome, word in TALLIES.items():
                count = (outcomes == outcome).sum()
                self.define(scope, word, analysis.untitled(rival), value=count)

    def text(self) -> str:
        lines = (rf"\insdifdefine{{{key}}}{{{value}}}" for key, value in self._values.items())
        return _HEAD + "".join(f"{line}\n" for line in lines)


def _safe(name: str) -> str:
    """A key has only characters that every TeX engine reads as themselves."""
    plain = re.sub(r"[^\w.,=()+-]+", "-", name)
    return re.sub(r"[^\x00-\x7f]", lambda found: f"u{ord(found[0]):x}", plain)
