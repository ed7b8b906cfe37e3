"""How reviewers are named. The name is the reviewer's identity in every statistic.

| Name | Reviewer |
|---|---|
| `ollama:qwen3:8b+context-v1+rules-3fa91c` | A model, its strategy and prompt version, and its guidelines |
| `builtin:ruff`, `builtin:secrets` | The built-in static checks |
| `check:NAME` | A check from the user's config |
| `missed` | The owner, marking what no reviewer raised |
| anything else | An imported tool |
"""

from cervello_tui.domain.text import digest

MISSED = "missed"
BUILTIN = "builtin:"
RUFF = f"{BUILTIN}ruff"
SECRETS = f"{BUILTIN}secrets"


def model_reviewer(model: str, strategy: str, prompt_version: str, guidelines: str) -> str:
    rules = f"+rules-{digest(guidelines.split())[:6]}" if guidelines.strip() else ""
    return f"{model}+{strategy}-{prompt_version}{rules}"


def model_of(reviewer: str) -> str:
    return reviewer.partition("+")[0]


def is_exploratory(reviewer: str) -> bool:
    """A coding CLI has settings and tools that we neither control nor record."""
    return reviewer.startswith("command:")
