"""The Typer application: help, usage errors and shell completion."""

import inspect
from collections.abc import Callable, Mapping
from typing import Annotated, Any, get_args, get_type_hints

import typer
from typer.core import TyperCommand, TyperGroup, TyperOption

from runner.cli.declare import Argument, Declared

_HELP = """Retire an API in Python and JS/TS, and account for every use of it.

`migrate OLD NEW` is short for `migrate run OLD NEW`; `migrate run --help` lists its options.
Exit codes: 0 no use remains, 1 uses remain, 2 refused with nothing written.

\b
Examples:
  migrate legacyAuth authorize --path src/ --dry-run
  migrate app.auth:legacyAuth app.security:authorize --remove-old
  migrate Client.legacyAuth authorize
  migrate old-http: new-http:
  migrate 'legacyAuth($USER, $PW)' 'authorize({ user: $USER, password: $PW })'
  migrate check --ban legacyAuth
"""


def _with_bare_flags(parameters: list[Any]) -> list[Any]:
    """Typer shows `--commit <bool>`, as if the flag took a value."""
    for parameter in parameters:
        if isinstance(parameter, TyperOption) and parameter.is_flag:
            parameter.metavar = ""
    return parameters


class _Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _with_bare_flags(super().get_params(ctx))


class _Group(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _with_bare_flags(super().get_params(ctx))


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"migrate {version('cst-migrate')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", is_eager=True, callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def _translated(hint: Any) -> Any:
    kind, declared = get_args(hint) if len(get_args(hint)) == 2 else (hint, None)
    if not isinstance(declared, Declared):
        return hint
    make: Any = typer.Argument if isinstance(declared, Argument) else typer.Option
    return Annotated[kind, make(*declared.names, **declared.settings)]


def _for_typer(command: Callable[..., None]) -> Callable[..., None]:
    def call(**arguments: Any) -> None:
        command(**arguments)

    hints = {name: _translated(hint) for name, hint in get_type_hints(command, include_extras=True).items()}
    signature = inspect.signature(command)
    parameters = [parameter.replace(annotation=hints[name]) for name, parameter in signature.parameters.items()]
    call.__doc__, call.__annotations__ = command.__doc__, hints
    vars(call)["__signature__"] = signature.replace(parameters=parameters)
    return call


def application(commands: Mapping[str, Callable[..., None]]) -> typer.Typer:
    app = typer.Typer(
        name="migrate",
        cls=_Group,
        help=_HELP,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["--help", "-h"]},
    )
    app.callback()(_root)
    for name, command in commands.items():
        app.command(name, cls=_Command)(_for_typer(command))
    return app
