"""What `auto` picks, from the kind of the training rows. It knows no data set or language."""

from typing import TypeVar

from insdif_cli.model.settings import MethodSettings

Settings = TypeVar("Settings", bound=MethodSettings)
LEARNERS = ("text_ridge", "blend")


def resolved(method: Settings, has_text: bool) -> Settings:
    """Return the method that `auto` stands for, with whatever the user has set. Another stays."""
    if not method.is_auto:
        return method
    if has_text:
        picked = {"use": "text_ridge", "text": method.text or "words+characters"}
    else:
        picked = {"use": "blend", "scale": "minmax" if method.scale == "none" else method.scale}
    return method.model_copy(update=picked)


def described(method: MethodSettings) -> str:
    """Return a resolved method in the keys of a config, so that the user can name it."""
    settings = {
        "text": method.text,
        "encoder": method.encoder,
        "scale": None if method.scale == "none" else method.scale,
        "calibrate": "true" if method.calibrate else None,
        "threshold": f"{{precision: {method.precision}}}" if method.precision else method.threshold,
    }
    given = (f"{key}: {value}" for key, value in settings.items() if value is not None)
    return f"{method.use} ({', '.join(given)})"
