"""A pretrained encoder's sentence embeddings, centred on the training rows and of unit length."""

from dataclasses import dataclass
from typing import Any, Self

from sklearn.preprocessing import normalize

from insdif_cli.arrays import Floats
from insdif_cli.model import embeddings


@dataclass(frozen=True, eq=False)
class Encoder:
    name: str  # on the hub, or a folder's absolute path
    revision: str
    centre: Floats
    prompt: str | None = None

    @classmethod
    def fit(cls, name: str, texts: Any) -> Self:
        source = embeddings.find(name)
        centre = embeddings.embed(source, texts).vectors.mean(axis=0, dtype=float)
        return cls(source.name, source.revision, centre, source.prompt)

    @property
    def source(self) -> embeddings.Source:
        return embeddings.Source(self.name, self.revision, self.prompt)

    def transform(self, texts: Any) -> Floats:
        return normalize(embeddings.embed(self.source, texts).vectors - self.centre)
