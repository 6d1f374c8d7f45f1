"""The data sets known by name."""

from typing import NamedTuple


class Entry(NamedTuple):
    files: tuple[str, ...]  # the data, any test file, then any label file
    shape: tuple[int, int, int]  # examples, features before encoding, labels
    credit: str
    about: str
    keeps_split: bool = True
    label_names: tuple[str, ...] = ()
    is_bundled: bool = False


def _mulan(name: str, *parts: str) -> tuple[str, ...]:
    return (*(f"{name}{part}.arff" for part in parts or [""]), f"{name}.xml")


_YAHOO = {
    "arts": (462, 26),
    "business": (438, 30),
    "computers": (681, 33),
    "education": (550, 33),
    "entertainment": (640, 21),
    "health": (612, 32),
    "recreation": (606, 22),
    "reference": (793, 33),
    "science": (743, 40),
    "social": (1047, 39),
    "society": (636, 27),
}

CATALOG = {
    "yeast": Entry(
        ("yeast.arff.gz", "yeast.xml"),
        (2417, 103, 14),
        "Elisseeff & Weston 2002",
        "Gene functions; the paper's Table 3",
        is_bundled=True,
    ),
    "scene": Entry(
        _mulan("scene", "-train", "-test"),
        (2000, 294, 5),
        "Zhang & Zhou 2007",
        'The paper\'s images (Table 2), elsewhere called "Image"; not mulan-scene',
        keeps_split=False,  # the files' split is not the paper's
        label_names=("desert", "mountains", "sea", "sunset", "trees"),
    ),
    **{
        f"yahoo-{topic}": Entry(
            (f"yahoo-{topic}.mat",),
            (5000, *sizes),
            "Ueda & Saito 2003, as prepared by Zhang & Zhou 2007",
            "Web pages; the paper's Table 1",
        )
        for topic, sizes in _YAHOO.items()
    },
    "mulan-scene": Entry(
        _mulan("mulan-scene", "-train", "-test"),
        (2407, 294, 6),
        "Boutell et al. 2004",
        'What most tools call "scene"; another set than the paper\'s',
    ),
    "emotions": Entry(
        _mulan("emotions"), (593, 72, 6), "Trohidis et al. 2008", "Music; unscaled features"
    ),
    "medical": Entry(
        _mulan("medical"), (978, 1449, 45), "Pestian et al. 2007", "Clinical text; sparse"
    ),
    "flags": Entry(
        _mulan("flags"), (194, 19, 7), "Gonçalves et al. 2013", "Flag colours; nominal features"
    ),
}
