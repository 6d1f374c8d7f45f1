"""One method on one split: a pure function of its inputs and its seed."""

import json
import warnings

from insdif_cli.arrays import Split
from insdif_cli.datasets.dataset import Examples
from insdif_cli.experiment.machine import cpu_name
from insdif_cli.experiment.outcome import Outcome
from insdif_cli.model.model import Model, clock
from insdif_cli.model.settings import MethodSettings


def run_trial(method: MethodSettings, examples: Examples, split: Split, seed: int) -> Outcome:
    """This is for a worker process, since it reseeds the global generators."""
    train, test = examples[split.train], examples[split.test]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        model = Model._of(method, seed)._fit(train, with_spare_thresholds=True)
        start = clock()
        outputs = model._outputs(test.inputs)
    messages = dict.fromkeys(" ".join(str(each.message).split()) for each in caught)
    diagnostics = getattr(model.learner_, "_diagnostics", None)
    facts = {
        "fit_seconds": model.fit_seconds_,
        "cut_seconds": model.threshold_seconds_,
        "predict_seconds": clock() - start,
        "cpu": cpu_name(),
        "n_train": len(train),
        "tuned": json.dumps(model.best_params_, default=str) if model.best_params_ else "",
        "warnings": " | ".join(list(messages)[:5]),
        "diagnostics": json.dumps(diagnostics) if diagnostics else "",
    }
    return Outcome(facts, split.test, test.labels, *outputs, model.thresholds_by_rule_)
