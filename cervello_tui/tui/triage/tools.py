"""Taking a finding further: to the editor, to an agent, or back to its prompt."""

import os
import shlex
import subprocess
from pathlib import Path

from textual.app import SuspendNotSupported

from cervello_tui.domain.description import as_text
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.text import decode, printable, split_lines
from cervello_tui.engine import explaining
from cervello_tui.tui.palette import BOLD, PLAIN
from cervello_tui.tui.text_pane import Paragraph
from cervello_tui.tui.triage.member import Member

_GOTO_EDITORS = ("code", "code-insiders", "codium", "cursor", "windsurf")
_COLON_EDITORS = ("subl", "zed", "hx")


def editor_command(editor: str, file: Path, line: int) -> list[str]:
    try:
        program, *options = shlex.split(editor)
    except ValueError:
        raise CervelloError(f"$EDITOR is not a command: {editor}") from None
    if Path(program).name in _GOTO_EDITORS:
        return [program, *options, "--goto", f"{file}:{line}"]
    if Path(program).name in _COLON_EDITORS:
        return [program, *options, f"{file}:{line}"]
    return [program, *options, f"+{line}", str(file)]


def line_now(text: str, line: int, file: Path) -> int:
    """The nearest line with this text: the file may have been edited since it was captured."""
    lines = split_lines(decode(file.read_bytes()))
    same = (number for number, other in enumerate(lines, 1) if other.removesuffix("\r") == text)
    return min(same, key=lambda number: abs(number - line), default=line)


class Tools(Member):
    def action_edit(self) -> None:
        if not (location := self.tab.diff.location):
            raise CervelloError("There is no line to edit.")
        if not (file := self.engine.repo.root / location.path).is_file():
            raise CervelloError(f"{location.path} is not in the working tree.")
        shown, line = self.tab.diff.file, location.start_line
        if shown and shown.diff.new_lines:
            line = line_now(shown.diff.new_lines[line - 1], line, file)
        command = editor_command(os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi", file, line)
        failure = None
        try:
            with self.workbench.suspend():
                # An exception would leave Textual suspended.
                try:
                    subprocess.run(command, cwd=self.engine.repo.root, check=False)
                except OSError as error:
                    failure = error
        except SuspendNotSupported:
            raise CervelloError("This terminal cannot be handed to an editor.") from None
        if failure:
            raise CervelloError(f"The editor `{command[0]}` did not start: {failure.strerror}. Set $EDITOR.")
        self.workbench.say(f"Press {self.workbench.key_of('review')} to review your edits.")
        self.tab.crew.reviews.look_for_edits()

    def action_copy(self) -> None:
        described = as_text(self.finding, explaining.code_of(self.engine, self.finding))
        request = "A code reviewer suspects this defect. Check whether it is real, and fix it only if it is."
        self.workbench.copy_to_clipboard(printable(f"{request}\n\n{described}\n"))
        self.workbench.say(f"Copied for an agent: {self.finding.title}")

    async def action_show_prompt(self) -> None:
        lines: list[Paragraph] = []
        for heading, text in explaining.call_sections(explaining.call_behind(self.engine, self.finding)):
            lines += [[(heading, self.tab.palette.accent + BOLD)], [(text, PLAIN)], []]
        await self.workbench.read(f"Behind: {self.finding.title}", lines)
