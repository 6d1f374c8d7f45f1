"""Stopping, before anything is fitted or written, where a table is ambiguous.

The questions are imported late, since they need scikit-learn and a catalog set has none.
"""

from collections.abc import Iterator, Sequence

from insdif_cli.datasets.dataset import Dataset, training_part
from insdif_cli.document.blocks import Block, Heading, Paragraph, Table
from insdif_cli.errors import InputError
from insdif_cli.experiment.plan import Plan


def ask_before_training(data: Dataset, jobs: int | None) -> None:
    from insdif_cli.questions.asking import as_flag, message_of, questions_about

    if questions := questions_about(data, jobs):
        raise InputError(
            f"{message_of(data.name, questions, as_flag)}\n\nNothing was written. Add one answer "
            "to each. In Python they are reading options, such as trusted_columns=[...]."
        )


def ask_before_running(plans: Sequence[Plan], jobs: int | None) -> None:
    """A rerun that has changed nothing reads no data, and so asks nothing again."""
    loaded = [each for plan in plans if plan.has_read_data for each in plan.data.loaded.values()]
    tables = {(each.data.name, each.hash): each for each in loaded if each.data.unsettled}
    if not tables:
        return
    from insdif_cli.questions.asking import as_key, message_of, questions_about

    messages = []
    for each in tables.values():
        data = training_part(each.data) if each.evaluation.kind == "train-test" else each.data
        if questions := questions_about(data, jobs, each.evaluation.is_drawn):
            messages.append(message_of(data.name, questions, as_key))
    if messages:
        advice = "Nothing was run. Add one answer to each, in the data set's entry of the config."
        raise InputError("\n\n".join([*messages, advice]))


def describe_questions(data: Dataset) -> Iterator[Block]:
    if not data.unsettled:
        return
    from insdif_cli.questions.asking import as_flag, questions_about

    questions = questions_about(training_part(data) if data.n_train else data, None)
    if questions:
        yield Heading("What `train` would ask", level=2)
    for text, answers in questions:
        yield Paragraph(text)
        rows = [[answer.meaning, as_flag(answer)] for answer in answers]
        yield Table.of_text(["Answer", "Flag"], rows, can_wrap=False)
