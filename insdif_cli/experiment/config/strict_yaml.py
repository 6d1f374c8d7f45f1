"""YAML without its surprises, and with a line number for every key."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from insdif_cli.datasets.source import File
from insdif_cli.errors import InputError

Location = tuple[str | int, ...]

_MAX_VALUES = 100_000  # after aliases are expanded
_MAX_DEPTH = 30
_MAX_CHARACTERS = 1 << 20
_TAG = "tag:yaml.org,2002:"
# YAML 1.1 reads 1e-3 as text, 010 as 8, 1:30 as 90 and 2024-01-01 as a date.
_NUMBERS = {
    "int": r"[-+]?\d[\d_]{0,30}",
    "float": r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|\.(?:inf|Inf|INF))",
}


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers = {
        first: [pair for pair in pairs if pair[0].removeprefix(_TAG) in ("bool", "null", "merge")]
        for first, pairs in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }


class _Dumper(yaml.SafeDumper):
    """It quotes a text that either this loader or YAML 1.1 would take for something else."""

    def ignore_aliases(self, data: Any) -> bool:
        return True


for _name, _pattern in _NUMBERS.items():
    for _kind in (_Loader, _Dumper):
        _kind.add_implicit_resolver(_TAG + _name, re.compile(_pattern + "$"), "-+.0123456789")

_SCALARS: dict[str, Any] = {
    "str": str,
    "int": lambda text: int(text.replace("_", "")),
    "float": lambda text: float(re.sub(r"\.(?=[iI])", "", text)),
    "bool": lambda text: text.lower() in ("true", "yes", "on"),
    "null": lambda text: None,
}


@dataclass
class Document:
    source: str  # what to call it in a message
    value: Any = None
    lines: dict[Location, int] = field(default_factory=dict)
    moved: dict[str | int, Location] = field(default_factory=dict)  # where a top key is written
    _count: int = 0

    def error(self, location: Location, problem: str) -> InputError:
        """Return an error at the line of `location`, or of the nearest key above it."""
        if location and location[0] in self.moved:
            location = (*self.moved[location[0]], *location[1:])
        known = (location[:end] for end in range(len(location), 0, -1))
        line = next((f", line {self.lines[key]}" for key in known if key in self.lines), "")
        path = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in location)
        return InputError(": ".join(filter(None, (self.source + line, path.lstrip("."), problem))))

    def _build(self, node: yaml.Node, location: Location) -> Any:
        # An alias repeats a long text as cheaply as a short one.
        self._count += 1 + (len(node.value) // 1000 if isinstance(node, yaml.ScalarNode) else 0)
        if self._count > _MAX_VALUES or len(location) > _MAX_DEPTH:
            limits = f"{_MAX_VALUES:,} values and {_MAX_DEPTH} levels"
            raise self.error(location[:1], f"with its aliases, it is past the limits of {limits}.")
        tag = node.tag.removeprefix(_TAG)
        if isinstance(node, yaml.MappingNode) and tag == "map":
            return self._mapping(node, location)
        if isinstance(node, yaml.SequenceNode) and tag == "seq":
            for index, item in enumerate(node.value):
                self.lines[*location, index] = item.start_mark.line + 1
            return [self._build(item, (*location, at)) for at, item in enumerate(node.value)]
        try:
            return _SCALARS[tag](node.value)
        except (KeyError, ValueError, TypeError, AttributeError):
            raise self.error(location, f"cannot read this as a YAML {tag}.") from None

    def _mapping(self, node: yaml.MappingNode, location: Location) -> dict[Any, Any]:
        written: dict[Any, Any] = {}
        merged: dict[Any, Any] = {}
        for key_node, value_node in node.value:
            if not isinstance(key_node, yaml.ScalarNode):
                raise self.error(location, "a key must be a plain name.")
            key = key_node.value
            self.lines[*location, key] = key_node.start_mark.line + 1
            if key_node.tag == _TAG + "int" and len(location) > 2:  # such as a class weight's
                key = self._build(key_node, location)
            if key in written:
                raise self.error((*location, key_node.value), "this key is repeated.")
            value = self._build(value_node, (*location, key_node.value))
            if key_node.tag != _TAG + "merge":
                written[key] = value
                continue
            for mapping in value if isinstance(value, list) else [value]:
                if not isinstance(mapping, dict):
                    raise self.error((*location, key), "only mappings can be merged.")
                merged = mapping | merged
        return merged | written


def as_yaml(value: Any) -> str:
    style: dict[str, Any] = {"default_flow_style": None, "allow_unicode": True, "width": 100}
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, **style)


def read_yaml(path: Path) -> Document:
    return parse_yaml(File(path).document(), str(path))


def parse_yaml(text: str, source: str) -> Document:
    document = Document(source)
    if len(text) > _MAX_CHARACTERS:
        raise document.error((), f"longer than the limit of {_MAX_CHARACTERS:,} characters.")
    # Editors leave tabs at line ends, and web pages leave no-break spaces.
    text = re.sub(r"(?<![ \t])[ \t]+$", "", text.replace("\N{NO-BREAK SPACE}", " "), flags=re.M)
    try:
        root = yaml.compose(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        tabs = " Use spaces, not tabs." if "\\t" in str(error.problem) else ""
        problem = ", ".join(filter(None, (error.context, error.problem)))
        raise InputError(f"{source}{line}: not valid YAML: {problem}.{tabs}") from error
    except (yaml.YAMLError, RecursionError) as error:
        raise document.error((), f"not valid YAML, or nested past the limit: {error}") from error
    document.value = document._build(root, ()) if root else None
    return document
