"""Drives the real workbench through Textual's pilot, and reads its screen as text."""

import asyncio
import time
from contextlib import asynccontextmanager

from textual import events
from textual.keys import _character_to_key

from cervello_tui.domain.change import ChangeSpec
from cervello_tui.engine.opening import open_change
from cervello_tui.tui.app import Workbench


class Driver:
    def __init__(self, pilot):
        self.pilot = pilot
        self.app = pilot.app
        self.expected_failures = []

    async def press(self, *keys):
        """Send the keys all at once, as a fast typist would, and wait until they are dealt with."""
        for key in keys:
            self.app.post_message(events.Key(_character_to_key(key), key) if len(key) == 1 else events.Key(key, None))
        await self.pilot.pause(0)
        await self.app.keys.join()
        await self.pilot.pause(0)

    def strips(self):
        self.app.screen._on_timer_update()
        return self.app.screen._compositor.render_strips()

    def text(self):
        return "\n".join(strip.text.rstrip() for strip in self.strips())

    def style_of(self, text):
        """The style of the first character of this text on the screen."""
        strip = next(strip for strip in self.strips() if text in strip.text)
        return [segment.style for segment in strip for _ in segment.text][strip.text.index(text)]

    async def until(self, wanted, timeout=30):
        """Wait for a text to be on the screen, or for a function to be true."""
        deadline = time.monotonic() + timeout
        while not (wanted() if callable(wanted) else wanted in self.text()):
            assert time.monotonic() < deadline, f"never saw {wanted!r}:\n{self.text()}"
            await asyncio.sleep(0.01)


@asynccontextmanager
async def workbench(project, size=(160, 50), spec=None, **choices):
    """Open the workbench, and wait until its first review has ended."""
    app = Workbench(open_change(project.engine(**choices), spec or ChangeSpec()))
    complaints, complain = [], app.complain
    app.complain = lambda message: (complaints.append(message), complain(message))
    async with app.run_test(size=size) as pilot:
        driver = Driver(pilot)
        await driver.until(lambda: app.triage.started and not app.triage.crew.reviews.running)
        yield driver
    # The workbench outlives its own bugs, so a test would not otherwise see one.
    assert [message for message in complaints if "Unexpected " in message] == driver.expected_failures, complaints
