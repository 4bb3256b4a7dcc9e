"""The Typer application: help, usage errors and shell completion."""

import inspect
from collections.abc import Mapping
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup, TyperOption

from runner.cli.declare import REQUIRED, Argument, Command, Parameter, invoke, parameters_of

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
  migrate run --pack django      (migrate --list-packs names them all)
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


def _translated(name: str, parameter: Parameter) -> inspect.Parameter:
    declared = parameter.declared
    make: Any = typer.Argument if isinstance(declared, Argument) else typer.Option
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=inspect.Parameter.empty if parameter.default is REQUIRED else parameter.default,
        annotation=Annotated[parameter.type, make(*declared.names, **declared.settings)],
    )


def _for_typer(command: Command) -> Command:
    def call(**values: Any) -> None:
        invoke(command, values)

    parameters = [_translated(name, parameter) for name, parameter in parameters_of(command).items()]
    call.__doc__ = command.__doc__
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    vars(call)["__signature__"] = inspect.Signature(parameters)
    return call


def application(commands: Mapping[str, Command]) -> typer.Typer:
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
