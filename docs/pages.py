"""The manual's pages. A generated figure stands between `<!-- name -->` and `<!-- end -->`."""

import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
_BLOCK = re.compile(r"<!-- ([\w-]+) -->\n.*?<!-- end -->", re.DOTALL)


def replace_blocks(page: str, blocks: dict[str, str]) -> str:
    def filled(match: re.Match[str]) -> str:
        if (name := match[1]) not in blocks:
            return match[0]
        return f"<!-- {name} -->\n{blocks[name].strip()}\n<!-- end -->"

    return _BLOCK.sub(filled, page)


def rewrite(path: Path, blocks: dict[str, str]) -> None:
    path.write_text(replace_blocks(path.read_text(encoding="utf-8"), blocks), encoding="utf-8")
