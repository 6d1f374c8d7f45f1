import click


@click.command()
def learners() -> None:
    """List the built-in learners and their parameters."""
    import inspect
    import json

    from insdif_cli.learners.base import parameters_of
    from insdif_cli.learners.registry import LEARNERS, learner_class

    for name in LEARNERS:
        learner = learner_class(name)
        summary = (inspect.getdoc(learner) or "").partition("\n")[0]
        click.echo(click.wrap_text(f"{name}: {summary}", subsequent_indent="  "))
        defaults = learner().get_params()
        for key, (values, meaning) in parameters_of(learner).items():
            default = json.dumps(defaults[key]).strip('"')
            line = f"{f'{key} = {default}':<24} {meaning} ({values.description})"
            click.echo(click.wrap_text(line, initial_indent="    ", subsequent_indent=" " * 29))
        click.echo()
