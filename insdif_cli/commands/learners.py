import click


@click.command()
def learners() -> None:
    """List the built-in learners and their parameters."""
    from insdif_cli import api

    click.echo("\n".join(api.describe_learners()))
