"""What stands behind a finding: its code, and the model call that raised it."""

from cervello_tui.domain.call import Call
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.finding import Finding
from cervello_tui.domain.spend import money
from cervello_tui.engine.core import Engine
from cervello_tui.store import checkpoints, findings
from cervello_tui.store.calls import StoredCalls

_CONTEXT = 3
_MOST_ROWS = 60
_WIDEST = 400


def code_of(engine: Engine, finding: Finding) -> str:
    """The cited lines and a few around them, as they were reviewed. Empty where the code is not stored."""
    # A finding that has moved with its code is stored with the place where it was raised.
    (stored,) = findings.with_ids(engine.store, [finding.id])
    checkpoint = checkpoints.load(engine.store, stored.checkpoint)
    if not checkpoint or not (file := checkpoint.by_path.get(stored.location.path)):
        return ""
    diff, location = file.diff, stored.location
    rows = diff.widen(range(diff.row_of(location.start_line), diff.row_of(location.end_line) + 1), _CONTEXT)
    numbered = diff.numbered(rows[:_MOST_ROWS]).split("\n")
    lines = [line if len(line) <= _WIDEST else f"{line[:_WIDEST]}…" for line in numbered]
    if len(rows) > _MOST_ROWS:
        lines.append("      …")
    return "\n".join(lines)


def call_behind(engine: Engine, finding: Finding) -> Call:
    if call := finding.call and StoredCalls(engine.store).get(finding.call):
        return call
    raise CervelloError(f"No model call is stored for this finding, which came from {finding.reviewer}.")


def call_sections(call: Call) -> list[tuple[str, str]]:
    usage = call.usage
    cost = (
        f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out, {money(usage.dollars)}, {usage.seconds:.1f} s"
    )
    return [
        ("Call", f"{call.model}, {call.purpose}: {cost}"),
        ("System prompt", call.system),
        ("Prompt", call.prompt),
        ("Answer", call.answer),
    ]
