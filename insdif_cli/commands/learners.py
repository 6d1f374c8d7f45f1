import click


@click.command()
def learners() -> None:
    """List the built-in learners and their parameters."""
    import inspect
    import json

    from insdif_cli.learners._core.parameters import meanings_of, parameters_of
    from insdif_cli.learners.registry import LEARNERS, learner_class

    for name in LEARNERS:
        learner = learner_class(name)
        summary = (inspect.getdoc(learner) or "").partition("\n")[0]
        click.echo(click.wrap_text(f"{name}: {summary}", subsequent_indent="  "))
        defaults, meanings = learner().get_params(), meanings_of(learner)
        for key, values in parameters_of(learner).items():
            default = json.dumps(defaults[key]).strip('"')
            line = f"{f'{key} = {default}':<24} {meanings[key].rstrip('.')} ({values.description})"
            click.echo(click.wrap_text(line, initial_indent="    ", subsequent_indent=" " * 29))
        click.echo()
