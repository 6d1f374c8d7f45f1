"""Mulan's XML file, which names the labels of the ARFF file beside it."""

import re
from pathlib import Path
from xml.etree import ElementTree

from insdif_cli.datasets.source import File, uncompressed_name
from insdif_cli.errors import InputError

_NAMESPACE = "http://mulan.sourceforge.net/labels"
_PART = re.compile(
    r"[-_. ](?:(?:train(?:ing)?|test(?:ing)?|tra|tst|val(?:id(?:ation)?)?|dev|sparse|dense|fold)"
    r"(?:[-_]?(?:set|data))?[-_]?\d*)$",
    re.IGNORECASE,
)


def label_file_for(arff_path: Path) -> Path:
    return uncompressed_name(arff_path).with_suffix(".xml")


def find_label_file(arff_path: Path) -> Path | None:
    """`a-train-sparse.arff` goes with its own stem's file, or else `a-train.xml`, or `a.xml`."""
    stems = [uncompressed_name(arff_path).stem]
    while (shorter := _PART.sub("", stems[-1])) not in ("", stems[-1]):
        stems.append(shorter)
    candidates = (arff_path.with_name(name + end) for name in stems for end in (".xml", ".XML"))
    return next(filter(Path.is_file, candidates), None)


def read_label_names(path: Path, encoding: str | None = None) -> list[str]:
    file = File(path)
    if not re.search(rb"encoding=.utf-?(8|16)", file.content[:100], re.IGNORECASE):
        file.encoding = encoding  # that of the file beside it
    text = file.document()
    if "<!ENTITY" in text:
        raise InputError(
            f"{path} defines XML entities. They can expand without limit: remove them."
        )
    try:
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise InputError(f"{path} is not valid XML: {error}.") from error
    labels = [element for element in root.iter() if element.tag.rpartition("}")[2] == "label"]
    if not labels or any("name" not in label.attrib for label in labels):
        raise InputError(f'{path} must list the labels, each as <label name="..."/>.')
    return [label.attrib["name"] for label in labels]


def label_document(names: list[str]) -> str:
    root = ElementTree.Element("labels", xmlns=_NAMESPACE)
    for name in names:
        ElementTree.SubElement(root, "label", name=name)
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, "unicode")}\n'
