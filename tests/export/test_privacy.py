"""Nothing private leaves with a package, and both sides are told what it lacks."""

import json
import shutil
import sys
from pathlib import Path

import pytest
import yaml

import insdif_cli
from insdif_cli.experiment import packages
from insdif_cli.experiment.methods import versions
from insdif_cli.export.package import privacy
from tests.helpers import ROOT, flat, write, write_config

METHOD = """
import os, sys
from pathlib import Path
%s

class Mine:
    def __init__(self, api_key=None, store=None, weights=None, token_pattern=None):
        self.weights = weights

    def fit(self, X, Y):
        %s

    def decision_function(self, X):
        return X[:, :4]
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.setattr("insdif_cli.export.folder.saved", lambda *_: b"")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("USERPROFILE", str(tmp_path / "home"))
    (tmp_path / "home/project").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "home/project")


@pytest.fixture
def export(insdif):
    def run(top="", fit="pass", entry="", extra=""):
        write("mine.py", METHOD % (top, fit))
        config = write_config(f'{{mine: {{use: "mine.py:Mine", {entry}}}, prior: }}', extra=extra)
        return flat(insdif("run", config, "--export=paper").stderr)

    return run


def copied():
    files = Path("paper/reproduce").rglob("*.py")
    return {path.relative_to("paper/reproduce").as_posix() for path in files}


def everything():
    files = (path for path in Path("paper").rglob("*") if path.is_file())
    return "\n".join(path.read_text("utf-8") for path in files).replace(r"\allowbreak{}", "")


@pytest.mark.slow
def test_only_the_named_files_and_the_modules_that_ran_are_copied(export):
    for name in ("used", "lazy", "never", "script_only", "lib/for_metric", "lib/by_name"):
        write(f"{name}.py", "import os")
    write("../from_home.py", "NOTE = 'a diary'")
    write("score.py", "from lib import for_metric\ndef hits(y, scores): return (y * scores).mean()")
    top = "import used\ndef unused(): import never\nif __name__ == '__main__': import script_only"
    fit = "sys.path.append(str(Path.home())); import lazy, from_home; __import__('lib.by_name')"
    said = export(top, fit, extra='metrics: ["score.py:hits"]')
    files = {"mine.py", "used.py", "lazy.py", "score.py", "lib/for_metric.py", "lib/by_name.py"}
    assert copied() == files
    assert set(said.partition("copy of this code: ")[2].partition(". Read")[0].split(", ")) == files
    assert "lacks what your code loaded from outside its folder: from_home.py" in said
    assert "from_home.py" in Path("paper/reproduce/README.md").read_text()
    assert "a diary" not in everything() and "no private file" not in said


@pytest.mark.slow
def test_code_with_a_credential_or_a_path_is_withheld(export):
    write("local_settings.py", "DEBUG = True\nDB_PASSWORD = 'hunter2'")
    write("places.py", r"CACHE = r'C:\Users\someone\cache'")
    said = export("import local_settings, places")
    assert copied() == {"mine.py"}
    assert "lacks local_settings.py. It was withheld, since its line 2 has a credential" in said
    assert "lacks places.py. It was withheld, since its line 1 has a path of this machine" in said
    assert "reproduce/local_settings.py" in Path("paper/reproduce/README.md").read_text()
    assert "hunter2" not in everything() and "someone" not in everything()


@pytest.mark.slow
def test_no_parameter_takes_a_credential_or_a_path_along(export, insdif):
    weights = [write(f"../private-place/{name}.txt", "1").resolve().as_posix() for name in "ab"]
    store = f"sqlite:///{Path.cwd().as_posix()}/runs.db"
    entry = f"params: {{api_key: abc123, store: '{store}', token_pattern: kept}}, "
    said = export(fit="open(self.weights).read()", entry=f"{entry}sweep: {{weights: {weights}}}")
    text = everything()
    assert not {word for word in ("abc123", "private-place", "runs.db", "home/") if word in text}
    assert "the parameter api_key was withheld, since it holds a credential" in said
    assert "the parameter store was withheld, since it holds a path of this machine" in said
    assert "must be given: elsewhere-1/a.txt, elsewhere-1/b.txt, data.csv" in said
    assert "withheld" not in Path("paper/protocol.tex").read_text()
    assert "token pattern~=~kept" in Path("paper/protocol.tex").read_text()
    shutil.copytree("../private-place", "paper/reproduce/elsewhere-1")
    shutil.copy("data.csv", "paper/reproduce")
    insdif("verify", "paper")


@pytest.mark.slow
def test_a_tuned_credential_and_a_run_folder_elsewhere_stay_private(export, insdif):
    export(entry="tune: {grid: {api_key: [first-key, second-key]}}")
    shutil.copytree("results/exp", "results/copy")
    insdif("compare", Path("results/copy").absolute(), "--export", Path.home() / "out")
    assert "-key" not in everything()
    assert "compare results/copy --export out\n" in (Path.home() / "out/main.tex").read_text()


@pytest.mark.slow
def test_a_reviewer_is_not_told_to_ask_for_credentials_or_caches(export):
    files = ".env", "db.json", "weights.txt", "../.cache/matplotlib/fontlist-v390.json"
    for name, text in zip(files, ("A=1", '{"password": "x"}', "1 2 3", "{}"), strict=True):
        write(name, text)
    said = export(fit=f"[Path(name).read_text() for name in {files}]")
    assert "Your code read credentials from .env, db.json." in said
    assert "must be given: weights.txt, data.csv." in said and "fontlist" not in said
    told = "".join(Path("paper/reproduce", name).read_text() for name in ("README.md", "data.yaml"))
    assert not {word for word in (".env", "db.json", "fontlist") if word in told}
    assert "use yours" in Path("paper/reproduce/README.md").read_text()


@pytest.mark.parametrize(
    "line",
    [
        'OPENAI_API_KEY = "abc"',
        "connect(user='me', passwd='x')",
        "settings = {'clientSecret': 'x'}",
        'def __init__(self, token: str = "abc"):',
        'os.environ["HF_TOKEN"] = "abc"',
        'key = os.getenv("API_KEY", "abc")',
        'WANDB_KEY = "0123456789abcdef0123"',
        "URL = 'postgresql://me:pw@db/x'",
        "# my key is sk-abcdefghijklmnop1234",
        "np.load('/home/someone/w.npy')",
        "np.load('/Users/someone/w.npy')",
        r'open("C:\\Users\\someone\\w.npy")',
        "open('d:/work/w.npy')",
        r"open(r'D:\w.npy')",
        r"open(r'\\server\share\w.npy')",
        "create_engine('sqlite:////home/someone/x.db')",
        "create_engine('sqlite:///C:/Users/someone/x.db')",
        "open('file:///mnt/data/x')",
    ],
)
def test_what_is_private(line):
    assert next(privacy.private_lines(f"import os\n{line}", Path.cwd()))[0] == 2


@pytest.mark.parametrize(
    "line",
    [
        "#!/usr/bin/env python",
        'key = os.environ["API_KEY"]',
        'api_key = os.environ.get("API_KEY", "")',
        "def __init__(self, api_key=None, password=''):",
        'tokenizer(pad_token="[PAD]", token_pattern="a+", max_tokens=5)',
        'if token == "the": sort_key = "name"',
        "open('/dev/null'); ratio = a/home/b",
        "# see https://example.org/home/page and http://localhost:8080/v1/chat",
        "f'postgresql://{user}:{password}@db'",
        r'print("Y:\n", y, "a:\tb\n"); x = "%d:\\s+"',
        r'label = "$\\alpha\\beta$"',
        "create_engine('sqlite:///cache.db'); Path.home() / 'x'",
    ],
)
def test_what_is_not(line):
    assert not list(privacy.private_lines(line, Path.cwd()))


def install(name, version, direct=None, editable=False):
    info = f"site-packages/{name}-{version}.dist-info"
    write(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
    write(f"{info}/RECORD", "" if editable else f"{name}.py,,\n")
    write(f"../{name}/{name}.py" if editable else f"site-packages/{name}.py", "")
    if direct:
        write(f"{info}/direct_url.json", json.dumps(direct))


@pytest.mark.slow
def test_the_requirements_are_ones_that_pip_can_install(export, monkeypatch):
    git = {"url": "https://me:pw@example.org/a.git", "vcs_info": {"vcs": "git", "commit_id": "c0"}}
    folder = Path.home() / "worked_on"
    install("built", "2.13.0+cpu")
    install("cloned", "1.0", git)
    install("worked_on", "0.1", {"url": folder.as_uri(), "dir_info": {"editable": True}}, True)
    for path in (Path("site-packages").absolute(), folder):
        monkeypatch.syspath_prepend(path)
    monkeypatch.setattr(versions, "distributions", versions.distributions.__wrapped__)
    said = export("def unused(): import built, cloned, worked_on")
    lines = Path("paper/reproduce/requirements.txt").read_text().splitlines()
    assert {"built==2.13.0", "cloned @ git+https://example.org/a.git@c0"} < set(lines)
    assert "# worked_on 0.1 came from no index, so install it first." in lines
    assert not any(line.startswith("insdif-cli==") for line in lines)
    assert "the package worked_on" in said and "home/" not in everything()


def test_a_module_of_no_package_is_one_that_only_the_authors_have(monkeypatch):
    write("loose/on_the_path.py", "")
    monkeypatch.syspath_prepend(Path("loose").absolute())
    assert packages.packages_of(["on_the_path.part", "os"])[1]["on_the_path"] is None


def test_the_package_gives_an_encoders_revision():
    run = insdif_cli.run(write_config("{prior: , br: }"))
    manifest = json.loads((run.folder / "manifest.json").read_text())
    manifest["learners"][1] |= {"encoder": "someone/model", "encoder_revision": "abc"}
    (run.folder / "manifest.json").write_text(json.dumps(manifest))
    insdif_cli.compare(run.folder, export="paper")
    sources = yaml.safe_load(Path("paper/reproduce/data.yaml").read_text())
    assert sources[-1] == {"encoder": "someone/model", "revision": "abc"}


def test_codes_hash_is_that_of_a_stored_run_under_any_python():
    stored = ROOT / "tests/stored/9fdb1e4/journal"
    origin = json.loads((stored / "run/manifest.json").read_text())["origin"]
    assert versions.of_file(stored / "mine.py") == origin["code"]["mine.py"], sys.version


def test_a_stored_run_whose_hashes_cannot_be_read_is_not_called_stale():
    shutil.copytree(ROOT / "tests/stored/9fdb1e4/journal", "old")
    manifest = json.loads(Path("old/run/manifest.json").read_text())
    manifest["versions"]["python"] = "3.13.1"
    manifest["origin"]["code"]["mine.py"] = "as that Python wrote it"
    Path("old/run/manifest.json").write_text(json.dumps(manifest))
    assert "is older than" not in flat(str(insdif_cli.compare("old/run")))
