"""The `cervello` command. With no subcommand, it opens the workbench."""

import os
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any

import click

from cervello_tui import __version__
from cervello_tui.cli.options import change_options, model_options
from cervello_tui.domain.errors import explained

#: Each command's module in this package, and its line in `--help`, which therefore imports none of them.
COMMANDS = {
    "demo": ("demo", "Build a small lab repository and open the workbench on it."),
    "review": ("review", "Review a change without a UI."),
    "import": ("import_findings", "Take findings from another tool."),
    "findings": ("findings", "List the change's open findings."),
    "explain": ("explain", "Show one finding whole."),
    "label": ("label", "Give the owner's verdict on a finding."),
    "missed": ("missed", "Mark a defect that no reviewer raised."),
    "confirm": ("verbs", "Pin a finding until its code changes."),
    "dismiss": ("verbs", "Hide a finding, here and in later reviews."),
    "prelabel": ("prelabel", "Run the pre-labeler without a UI."),
    "labels": ("labels", "Export and import label files."),
    "stats": ("stats", "Show precision, recall, cost and agreement."),
    "verify": ("verify", "Reproduce a finding in the sandbox."),
    "fix": ("fix", "Propose a patch for a verified finding."),
    "bisect": ("bisect", "Find the commit that broke a command."),
    "eval": ("evaluate", "Compare reviewers on cases with known truth."),
    "mcp": ("mcp", "Serve agents over MCP on stdio."),
    "hook": ("hook", "Review before a push, or before an agent stops."),
    "prune": ("prune", "Drop old checkpoints that hold no label."),
    "completion": ("completion", "Print a shell completion script."),
    "doctor": ("doctor", "Say what works on this machine, and how to mend the rest."),
}
_CHOOSING = "To choose a change, use --commit REV or --base REF."


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, UnicodeEncodeError) and error.encoding == "utf-8":
        return f"`{error.object[:100]}` is not UTF-8 text."
    return explained(error)


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = import_module(f"cervello_tui.cli.{COMMANDS[cmd_name][0]}")
        command: click.Command = module.command if hasattr(module, "command") else getattr(module, cmd_name)
        return command

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args[0] not in COMMANDS and not ctx.resilient_parsing:
            from difflib import get_close_matches

            near = get_close_matches(args[0].lower(), [*COMMANDS, "--help"], 1)
            cure = f"Did you mean `cervello {near[0]}`?" if near else _CHOOSING
            ctx.fail(f"No such command '{args[0]}'. {cure}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        """Every command fails the same way: one message on stderr, and exit 2."""
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            takes_change = error.ctx and any(option.name == "commit" for option in error.ctx.command.params)
            if takes_change and "extra argument" in error.message:
                raise click.UsageError(f"{error.message}. {_CHOOSING}", error.ctx) from None
            raise
        except (click.ClickException, click.Abort, click.exceptions.Exit):
            raise
        except BrokenPipeError:
            # As a shell reports SIGPIPE. click would exit 1, which means findings, and so would a traceback.
            os._exit(141)
        except Exception as error:
            from cervello_tui.cli.output import tell

            with suppress(BrokenPipeError):
                tell(f"cervello: {_cause(error)}")
            ctx.exit(2)
        except KeyboardInterrupt:
            click.echo("cervello: interrupted. Finished work is stored.", err=True)
            ctx.exit(130)


@click.group(cls=LazyGroup, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="cervello")
@change_options
@model_options("model", "labeler", "strategy", "max_cost", "guidelines")
@click.pass_context
def cli(ctx: click.Context, /, **chosen: Any) -> None:
    """Label review findings beside the diff, and measure which reviewer earns your time.

    With no command, opens the workbench on everything not yet pushed.
    """
    if ctx.invoked_subcommand is None:
        from cervello_tui.cli.workbench import open_workbench

        open_workbench(**chosen)
    elif typed := [
        name for name in ctx.params if ctx.get_parameter_source(name) == click.core.ParameterSource.COMMANDLINE
    ]:
        option = f"--{typed[0].replace('_', '-')}"
        raise click.UsageError(f"Put {option} after the command: cervello {ctx.invoked_subcommand} {option} ...")


def main() -> None:
    # numpy's BLAS would start a thread for each core, which costs more than our small products gain.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Python gives None for a stream that the caller has closed.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        setattr(sys, name, getattr(sys, name) or open(os.devnull, mode))  # noqa: PTH123, SIM115
    cli(sys.argv[1:], prog_name="cervello")
