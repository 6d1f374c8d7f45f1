"""The real encoder. `make encoders` installs its extra, downloads it, and runs these."""

import json
import os
import shutil
import socket
import sqlite3
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import insdif_cli
from insdif_cli import InputError, Model
from insdif_cli.model import embeddings
from tests.helpers import WORDS, flat, posts, write

NAME = "sentence-transformers/all-MiniLM-L6-v2"
FLAGS = "--text-column=body", "--tags-column=tags"
pytestmark = [
    pytest.mark.skipif(not find_spec("sentence_transformers"), reason="needs the extra `encoders`"),
]


@pytest.fixture(autouse=True)
def downloaded(monkeypatch):
    from huggingface_hub import constants, try_to_load_from_cache

    if not isinstance(path := try_to_load_from_cache(NAME, "model.safetensors"), str):
        pytest.skip(f"needs {NAME}, which `make encoders` downloads")
    monkeypatch.setenv("HF_HOME", constants.HF_HOME)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setenv("XDG_CACHE_HOME", os.fspath(Path("cache").absolute()))
    return Path(path).parent


@pytest.fixture
def encoded(monkeypatch):
    """The texts that the encoder is given."""
    texts, encode = [], embeddings._encoded

    def noting(source, batch, jobs):
        texts.extend(batch)
        return encode(source, batch, jobs)

    monkeypatch.setattr(embeddings, "_encoded", noting)
    return texts


def test_it_knows_words_that_the_training_rows_lack():
    foods = "bread cheese soup pasta rice apple cake salad butter onion steak curry"
    sports = "football tennis hockey rugby golf cricket boxing rowing cycling skiing judo polo"
    tags = [["food"]] * 12 + [["sport"]] * 12
    Model(encoder=NAME).fit(f"{foods} {sports}".split(), tags).save("m")
    assert insdif_cli.load_model("m").predict_labels(["pizza", "baseball"]) == [["food"], ["sport"]]
    header = json.loads(np.load("m")["header"].tobytes())
    assert (
        header["settings"]["encoder"] == NAME and len(str(np.load("m")["encoder.revision"])) == 40
    )


def test_folds_methods_and_reruns_share_each_embedding(encoded, insdif):
    frame = pd.concat([posts(40), posts(1).assign(body="purr " * 999)])
    frame.to_csv("a.csv", index=False)
    learners = f"{{auto: {{encoder: {NAME}}}, ridge: {{encoder: {NAME}}}}}"
    data = "{path: a.csv, text_column: body, tags_column: tags}"
    config = write("e.yaml", f"datasets: [{data}]\nevaluation: {{folds: 2}}\nlearners: {learners}")
    assert "1 of 41 texts too long for the encoder" in flat(insdif("run", config).stderr)
    insdif("train", "a.csv", *FLAGS, f"--encoder={NAME}", "--output=m")
    assert "1 of 41 texts too long" in flat(insdif("predict", "m", "a.csv").stderr)
    assert sorted(encoded) == sorted({*frame.body.str.strip(), *WORDS})
    (store,) = Path("cache").rglob("*.sqlite")
    assert sqlite3.connect(store).execute("SELECT count(*) FROM texts").fetchone()[0] == len(
        encoded
    )
    assert insdif_cli.read_run("results/e").manifest.learners[0].encoder_revision == store.stem


def test_an_interrupted_run_resumes(encoded, monkeypatch):
    def stop(done, total):
        if done == 4:
            raise KeyboardInterrupt

    monkeypatch.setattr(embeddings, "_AT_A_TIME", 2)
    texts, source = list("abcdef"), embeddings.find(NAME)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(embeddings, "_show", stop)
        embeddings.embed(source, texts)
    vectors = embeddings.embed(source, texts).vectors
    assert sorted(encoded) == texts
    np.testing.assert_allclose(vectors, embeddings._loaded(source).encode(texts), atol=1e-5)


def test_a_folder_that_changed_or_went_is_an_error(downloaded, insdif):
    folder = shutil.copytree(downloaded, Path("mine"))
    posts(20).to_csv("a.csv", index=False)
    data = "{path: a.csv, text_column: body, tags_column: tags}"
    config = write(
        "e.yaml",
        f"datasets: [{data}]\nevaluation: {{kind: holdout}}\nlearners: {{auto: {{encoder: mine}}}}",
    )
    insdif("train", "a.csv", *FLAGS, "--encoder=mine", "--output=m")
    insdif("run", config)
    write(folder / "sentence_bert_config.json", '{"max_seq_length": 8}')
    assert "has changed since training" in insdif("predict", "m", "a.csv", code=2).stderr
    assert "1 computed" in insdif("run", config).stderr
    shutil.rmtree(folder)
    assert "which is missing" in insdif("predict", "m", "a.csv", code=2).stderr
    with pytest.raises(InputError, match="is no folder, and the hub does not give it"):
        insdif_cli.train("a.csv", encoder="mine")


def test_a_downloaded_model_needs_no_hub_wherever_it_is_kept(downloaded, monkeypatch):
    from huggingface_hub import constants

    monkeypatch.setenv("SENTENCE_TRANSFORMERS_HOME", constants.HF_HUB_CACHE)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", os.fspath(Path("empty").absolute()))
    monkeypatch.delenv("HF_HUB_OFFLINE")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    asked = []

    def unreachable(host, *args, **kwargs):
        asked.append(host)
        raise AssertionError(f"{host} was asked")

    monkeypatch.setattr(socket, "getaddrinfo", unreachable)
    embeddings._on_hub.cache_clear()
    embeddings._loaded.cache_clear()
    assert embeddings.embed(embeddings.find(NAME), ["pizza"]).vectors.shape == (1, 384)
    assert asked == []


def test_a_static_embedding_is_an_encoder(downloaded):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import StaticEmbedding
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(downloaded / "tokenizer.json"))
    static = SentenceTransformer(modules=[StaticEmbedding(tokenizer, embedding_dim=8)])
    static.save("static")
    found = embeddings.embed(embeddings.find("static"), ["pizza", "purr " * 999])
    np.testing.assert_allclose(found.vectors, static.encode(["pizza", "purr " * 999]), atol=1e-6)
    assert found.n_truncated == 0


def test_a_prompt_that_the_model_declares_goes_before_each_text(downloaded):
    folder = shutil.copytree(downloaded, Path("prompted"))
    prompts = {"prompts": {"query": "ask: ", "classification": "classify: "}}
    write(folder / "config_sentence_transformers.json", json.dumps(prompts))
    Model(encoder=folder).fit(["a b", "b c"], [["x"], ["y"]]).save("m")
    source = insdif_cli.load_model("m").fitted_.features.encoder.source
    expected = embeddings.embed(embeddings.find(NAME), ["classify: pizza"]).vectors
    np.testing.assert_allclose(embeddings.embed(source, ["pizza"]).vectors, expected, atol=1e-5)


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX permissions")
def test_only_its_owner_can_read_the_cache():
    embeddings.embed(embeddings.find(NAME), ["secret"])
    (store,) = Path("cache").rglob("*.sqlite")
    assert store.stat().st_mode & 0o777 == 0o600


def test_a_release_that_can_run_a_models_code_is_refused(monkeypatch):
    monkeypatch.setattr(embeddings, "version", lambda name: "5.2.0")
    with pytest.raises(InputError, match=r"6\.0 or later"):
        embeddings.find(NAME)


def test_a_models_own_code_is_never_run(downloaded):
    folder = shutil.copytree(downloaded, Path("coded"))
    write(folder / "own.py", f"open({str(Path('ran').absolute())!r}, 'w')\nclass Part: pass")
    write(folder / "modules.json", '[{"idx": 0, "name": "0", "path": "", "type": "own.Part"}]')
    with pytest.raises(InputError, match="Cannot load the encoder"):
        Model(encoder=folder).fit(["a b", "b c"], [["x"], ["y"]])
    assert not Path("ran").exists()


def test_a_name_counts_by_its_meaning_and_is_explained_exactly():
    things = {
        "fruit": "apple pear mango cherry",
        "vehicle": "truck bus tram lorry",
        "bird": "sparrow owl eagle robin",
        "colour": "crimson blue green yellow",
        "metal": "iron copper zinc tin",
        "tool": "hammer wrench chisel saw",
    }
    rows = [(f"a {word}", tag) for tag, words in things.items() for word in words.split()]
    model = insdif_cli.train(
        pd.DataFrame(rows, columns=["body", "tags"]),
        text_column="body",
        tags_column="tags",
        encoder=NAME,
        label_list=dict.fromkeys(things, "") | {"tool": "for a workshop"},
    )
    fitted, texts = model.fitted_, ["a banana", "a pigeon"]
    assert fitted.names.weights[2:].any()
    assert [each[0][0] for each in model.top_labels(texts)] == ["fruit", "bird"]
    features = fitted.features.transform(model._read(texts))
    raw = fitted.names.added_to(fitted.learner.decision_function(features), texts, features)
    sums = model.explain(texts, k=None).groupby(["row", "label"]).contribution.sum()
    assert len(sums) >= 2
    for (row, label), total in sums.items():
        assert total == pytest.approx(raw[row, model.label_names.index(label)], abs=1e-5)
