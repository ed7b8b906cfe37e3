"""Versioned prompt files, and the fences that mark text as untrusted."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from cervello_tui.domain.text import digest
from cervello_tui.providers.backend import ModelError

_FOLDER = Path(__file__).parent.parent / "prompts"
_LEAST_ROOM = 500


@dataclass(frozen=True)
class Prompt:
    name: str
    version: str
    text: str

    @property
    def purpose(self) -> str:
        return f"{self.name}-{self.version}"

    def system(self, guidelines: str = "") -> str:
        """The instructions, the rule for fenced text, and the owner's `REVIEW.md` if there is one."""
        sections = [self.text, load("untrusted").text]
        if guidelines.strip():
            sections += [load("guidelines").text, guidelines.strip()]
        return "\n\n".join(sections)

    def room_left(self, room: int, guidelines: str = "") -> int:
        """How many of `room` tokens the instructions leave for the code."""
        if (left := room - estimate_tokens(self.system(guidelines))) < _LEAST_ROOM:
            raise ModelError(
                "The instructions and guidelines fill this model's context. Shorten REVIEW.md, "
                "raise `ollama_context` in your config, or choose a model with a longer context.",
                lasting=True,
            )
        return left


@cache
def load(name: str, version: str = "v1") -> Prompt:
    """`prompts/NAME.VERSION.md`. A released prompt is never edited: results under one version must be comparable."""
    return Prompt(name, version, (_FOLDER / f"{name}.{version}.md").read_text(encoding="utf-8").strip())


def fence(kind: str, text: str, **attributes: str) -> str:
    """Mark text as data. The tag holds a hash of the text, so the text cannot close it."""
    tag = f"untrusted-{digest(text, attributes)[:12]}"
    named = "".join(f" {name}={json.dumps(value, ensure_ascii=False)}" for name, value in attributes.items())
    return f'<{tag} kind="{kind}"{named}>\n{text}\n</{tag}>'


def estimate_tokens(text: str) -> int:
    """A token for three bytes, which suits numbered code and needs no tokenizer."""
    return (len(text) if text.isascii() else len(text.encode(errors="replace"))) // 3 + 1
