"""Tells the Escape key from the start of a sequence in time.

Textual's driver looks at the clock only every tenth of a second. A key typed before then would be read as Alt with
that key, and the Escape would be lost.
"""

import select
from collections.abc import Iterable

from textual import constants
from textual._xterm_parser import XTermParser
from textual.drivers import linux_driver
from textual.message import Message


class PromptParser(XTermParser):
    #: The terminal's input.
    descriptor = 0

    def feed(self, data: str) -> Iterable[Message]:
        yield from super().feed(data)
        if data.endswith("\x1b"):
            # The driver looks at the clock as soon as this returns.
            select.select([self.descriptor], [], [], constants.ESCAPE_DELAY)


def install() -> None:
    vars(linux_driver)["XTermParser"] = PromptParser
