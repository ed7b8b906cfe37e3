import click


def test_an_option_without_a_variable_names_none():
    option = click.Option(["--size"], show_envvar=True)
    hint = option.get_error_hint(click.Context(click.Command("resize", params=[option])))
    assert hint == "'--size'"
