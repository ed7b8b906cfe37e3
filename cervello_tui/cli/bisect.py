"""`cervello bisect`."""

import gc
import os
from typing import TYPE_CHECKING, Any, NoReturn, cast

import click

from cervello_tui.cli.options import format_option, model_options, open_engine

if TYPE_CHECKING:
    from cervello_tui.domain.bisection import Bisection
    from cervello_tui.engine.core import Choices, Engine
    from cervello_tui.tui.app import Workbench
    from cervello_tui.tui.bisect.tab import BisectTab

_USAGE = "Give GOOD, then `--`, then the command, as in: cervello bisect v1.2 -- pytest tests/test_pay.py"


class _WithCommand(click.Command):
    """click drops `--`, which is all that tells an absent BAD from the command's first word."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        cut = args.index("--") if "--" in args else len(args)
        rest = super().parse_args(ctx, args[:cut])
        ctx.params["words"] = tuple(args[cut + 1 :])
        return rest


@click.command("bisect", cls=_WithCommand)
@click.argument("ends", nargs=-1, metavar="GOOD [BAD] -- COMMAND...")
@click.option("--jobs", "-j", type=int, metavar="N", help="Commits to test at once.  [default: the cores, at most 8]")
@click.option("--repeat", type=int, default=1, metavar="N", help="For a flaky test: bad if any of N runs fails.")
@click.option("--timeout", type=float, metavar="S", help="Seconds for each run.")
@click.option(
    "--with", "carry", multiple=True, metavar="PATH", help="Carry this working-tree path into every candidate."
)
@click.option("--finding", metavar="ID", help="In place of a command, run a verified finding's test in the sandbox.")
@click.option("--mounts/--no-mounts", default=True, help="Mount candidates over the repository's path, if possible.")
@click.option("--fresh", is_flag=True, help="Start again, where the same bisect was left unfinished.")
@click.option("--resume", is_flag=False, flag_value="", metavar="[ID]", help="Go on with a bisect, or show its result.")
@click.option("--list", "listing", is_flag=True, help="List earlier bisects.")
@click.option("--plain", is_flag=True, help="Print progress, even on a terminal.")
@model_options("model", "max_cost")
@format_option()
def command(choices: "Choices", output_format: str, listing: bool, plain: bool, **asked: Any) -> None:
    """Find the commit that broke COMMAND, in scratch checkouts. BAD is HEAD unless given.

    COMMAND exits 0 for good, 125 for untestable, and up to 127 for bad. Your working tree is never touched.
    Running the same bisect again resumes it. On a terminal, it runs in the workbench.
    """
    from cervello_tui.cli import bisect_report
    from cervello_tui.cli.output import has_terminal

    engine = open_engine(choices)
    # What was imported is never garbage, and looking through it would delay each round and the exit.
    gc.freeze()
    if listing:
        bisect_report.say_list(engine, output_format)
        return
    bisection = _chosen(engine, **asked)
    if has_terminal() and output_format == "text" and not plain:
        _in_workbench(engine, bisection)
    bisect_report.run_aloud(engine, bisection)
    bisect_report.say_result(engine, bisection, output_format)


def _chosen(
    engine: "Engine", ends: tuple[str, ...], words: tuple[str, ...], resume: str | None, fresh: bool, **options: Any
) -> "Bisection":
    from dataclasses import replace

    from cervello_tui.domain.bisection import Plan
    from cervello_tui.engine.bisect import bisecting, planning, watching

    jobs, finding, root = options.pop("jobs"), options.pop("finding"), engine.repo.root
    if resume is not None:
        if ends or words:
            raise click.UsageError("--resume takes no GOOD or command: it goes on with the stored ones.")
        earlier = watching.get(engine, resume)
        return bisecting.resumed(engine, replace(earlier, plan=replace(earlier.plan, jobs=jobs or earlier.plan.jobs)))
    if len(ends) > 2 or (not finding and not (ends and words)):
        raise click.UsageError(_USAGE)
    if finding and words:
        raise click.UsageError("Give either --finding or a command.")
    options["jobs"] = planning.default_jobs() if jobs is None else jobs
    options["carry"] = tuple(planning.from_root(engine, path) for path in options["carry"])
    if finding:
        found = planning.verified(engine, finding)
        ends, options["finding"] = ends or planning.range_of(engine, found), found.id
    else:
        options["directory"] = os.path.relpath(os.curdir, root)
        # One word that names no file is a shell line. Unlike Path's, this test does not raise for a very long one.
        if len(words) == 1 and not os.path.exists(words[0]):  # noqa: PTH110
            words = planning.command_of(words[0])
    good, bad = (*ends, "HEAD")[:2]
    return bisecting.begin(engine, Plan(good, bad, words, **options), fresh=fresh)


def _in_workbench(engine: "Engine", bisection: "Bisection") -> NoReturn:
    from cervello_tui.cli.workbench import open_workbench
    from cervello_tui.domain.change import ChangeSpec

    async def run(workbench: "Workbench") -> None:
        cast("BisectTab", await workbench.show_tab("bisect")).take_over(bisection)

    def leave_a_line() -> None:
        from cervello_tui.cli.output import say
        from cervello_tui.engine.bisect import watching

        culprit = watching.get(engine, bisection.id).first_bad
        again = f"cervello bisect --plain --resume {bisection.id[:8]}"
        say(f"{culprit} is the first bad commit." if culprit else f"To go on, or to read how it ended: {again}")

    # The workbench forks, and a connection to SQLite must not cross that.
    engine.store.close()
    open_workbench(ChangeSpec(), engine.choices, run, leave_a_line)
