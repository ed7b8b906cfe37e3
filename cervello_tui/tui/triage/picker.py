"""Choosing the models, and agreeing to send code to a remote one. Nothing here opens by itself."""

from typing import TYPE_CHECKING

from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.spend import money
from cervello_tui.domain.text import count
from cervello_tui.engine import backlog, models
from cervello_tui.engine.models import Offer, Role
from cervello_tui.engine.worker import jobs
from cervello_tui.providers.names import NONE, canonical, destination
from cervello_tui.tui.line_list import RowParts
from cervello_tui.tui.palette import BOLD, PLAIN
from cervello_tui.tui.text_pane import Paragraph
from cervello_tui.tui.triage.member import Member

if TYPE_CHECKING:
    from cervello_tui.tui.triage.tab import TriageTab

_ROLES: tuple[Role, ...] = ("model", "labeler")
_LABELER_GETS = "As the pre-labeler it gets each finding, its code and your earlier notes."
_SELF = "It would judge its own findings, so its agreement with you is shown apart, marked self."


class Picker(Member):
    def __init__(self, tab: "TriageTab") -> None:
        super().__init__(tab)
        self._chosen = {role: models.chosen(self.engine, role) for role in _ROLES}
        #: Chosen, but remote and not yet agreed to for this repository.
        self._waiting = self._unagreed(self._chosen)

    def usable(self, role: Role) -> str | None:
        return None if self._chosen[role] in self._waiting else self._chosen[role]

    def _unagreed(self, picked: dict[Role, str | None]) -> list[str]:
        return [name for name in dict.fromkeys(picked.values()) if name and models.needs_consent(self.engine, name)]

    def introduce(self) -> None:
        palette, key = self.tab.palette, self.workbench.key_of("pick_models")
        if self._waiting:
            name = self._waiting[0]
            said = f"{name} would send code to {destination(name)}. Nothing is sent until you agree: press {key}."
        elif self.tab.checkpoint.notices:
            said = " ".join(self.tab.checkpoint.notices)
        elif not self.tab.checkpoint.files and (waiting := len(backlog.unlabelled_ids(self.engine))):
            queue = self.workbench.key_of("queue")
            more = " or more" if waiting == backlog.QUEUE_LENGTH else ""
            said = f"Other changes have {count(waiting, 'unlabelled finding')}{more}. Press {queue} to label them."
        elif not models.has_chosen(self.engine):
            said = f"No model is chosen, so only the static checks run. Press {key} to pick one."
        else:
            return
        if not self.workbench.footer.message and self.workbench.tab is self.tab:
            self.workbench.say([(said, palette.yellow)])

    async def action_pick_models(self) -> None:
        if waiting := self._waiting:
            # Asked once. After a no, the same key leads to the list.
            self._chosen, asked = {role: self.usable(role) for role in _ROLES}, self._chosen
            self._waiting = []
            await self._agree_then_use(asked, waiting, remember=False)
            return
        self.workbench.say("Looking for models…")
        offers = [Offer(NONE, False), *await self.workbench.background.wait(self.in_worker(jobs.offers, None))]
        self.workbench.say()
        await self._choose("model", offers, {})

    async def _choose(self, role: Role, offers: list[Offer], picked: dict[Role, str | None]) -> None:
        palette = self.tab.palette

        def row(offer: Offer, width: int) -> RowParts:
            current = ("✓ " if offer.name == (self._chosen[role] or NONE) else "  ", palette.green)
            if offer.problem:
                return [current, (f"{offer.name}  ", palette.muted), (offer.problem, palette.faint)], []
            same = "the same as the reviewer · " if offer.name == picked.get("model") else ""
            where = "" if offer.name == NONE else "remote " if offer.remote else "local "
            return [current, (offer.name, PLAIN)], [(same, palette.yellow), (where, palette.muted)]

        async def take(offer: Offer) -> None:
            if offer.problem:
                raise CervelloError(offer.problem)
            now = picked | {role: canonical(offer.name)}
            if role == "model":
                await self._choose("labeler", offers, now)
            else:
                await self._agree_then_use(now, self._unagreed(now), remember=True)

        await self.workbench.choose(
            "1 of 2: the reviewer" if role == "model" else "2 of 2: the pre-labeler", offers, row, take
        )

    async def _agree_then_use(self, picked: dict[Role, str | None], unagreed: list[str], *, remember: bool) -> None:
        if not unagreed:
            return self._use(picked, remember)
        lines: list[Paragraph] = []
        for name in unagreed:
            lines += [[(f"{name} would send this repository's code to {destination(name)}.", BOLD)]]
            if name == picked["labeler"]:
                lines += [[(_LABELER_GETS, PLAIN)]]
            if name == picked["model"]:
                preview = self.in_worker(jobs.preview, None, jobs.Packed.of(self.engine, self.tab.checkpoint), name)
                summary, files = await self.workbench.background.wait(preview)
                lines += [[(summary, PLAIN)], *([(f"  {file}", self.tab.palette.muted)] for file in files)]
            lines.append([])
        # A reviewer's summary names the cap itself.
        if picked["model"] not in unagreed:
            lines.append([(f"The spending cap is {money(self.engine.budget.cap)}.", PLAIN)])

        def agree() -> None:
            for name in unagreed:
                models.consent(self.engine, name)
            self._use(picked, remember)

        return await self.workbench.read("Send code off this machine?", lines, "agree, for this repository", agree)

    def _use(self, picked: dict[Role, str | None], remember: bool) -> None:
        if remember:
            models.remember(self.engine, picked["model"], picked["labeler"])
        self._chosen, self._waiting = picked, []
        same = _SELF if picked["model"] and picked["model"] == picked["labeler"] else ""
        self.workbench.say(f"Reviewer: {picked['model'] or NONE}. Pre-labeler: {picked['labeler'] or NONE}. {same}")
        self.workbench.key_pressed = False
        self.tab.crew.reviews.start()
        self.tab.crew.prelabeler.start()
