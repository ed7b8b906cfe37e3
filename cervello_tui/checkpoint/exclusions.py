"""Decides which files stay out of checkpoints and prompts, and why."""

import re
from collections.abc import Callable, Iterable

from cervello_tui.config import Rules
from cervello_tui.domain.change import Exclusion
from cervello_tui.git.repository import SUBMODULE, SYMLINK, Repository

_SECRET_FILE = re.compile(
    r"""(?ix) (?:^|/) (?:
        \.env (?!.*\.(?:example|sample|template|dist)$) (?:[._-][^/]*)? | [^/]+\.env | \.envrc
      | [._]netrc | \.npmrc | \.pypirc | \.pgpass | \.htpasswd | \.git-credentials | \.dockercfg | kubeconfig
      | id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)?
      | (?:credentials|\.?secrets?) (?:\.(?:json|ya?ml|toml|ini|txt|xml|properties|cfg|conf))?
      | (?:service[-_]account|client_secret)[^/]*\.json
      | [^/]+\.(?:pem|key|p12|pfx|jks|keystore|ppk|kdbx|tfvars|tfstate(?:\.backup)?)
      | \.(?:ssh|aws|gnupg|kube)/.+ | \.docker/config\.json
    )$"""
)
_CASE_TRUTH = re.compile(r"(?:^|/)cases/(?:dev|val|heldout)/[^/]+/(?:case\.toml|truth/.+)$")
_OPAQUE_FILTER = re.compile(r"(?i)lfs|crypt|cipher|secret|sops|vault|annex|strongbox|gpg|openssl|\b(?:age|fat)\b")
_LABEL_LINE = re.compile(rb'(?m)^[-+ ]?(?:\xef\xbb\xbf)?\{[^\n]{0,100}?"schema": ?"labels\.v1"')
_BINARY_PROBE = 8000
#: Where an export goes by default, and the `.gitattributes` that it puts there.
LABEL_FOLDER = "labels"
LABEL_ATTRIBUTES = "# Cervello joins lines that repeat a finding, so git can keep both sides.\n*.jsonl merge=union\n"


def is_own_file(path: str, data: bytes) -> bool:
    """Whether an export wrote this, going by its content or its diff body. Code that holds a label line is not."""
    if path.rpartition("/")[2] == ".gitattributes":
        lines = {line.strip(b"-+ \r") for line in data.split(b"\n")} - {b""}
        return lines == set(LABEL_ATTRIBUTES.encode().splitlines())
    return path.lower().endswith((".jsonl", ".ndjson", ".json")) and _holds_labels(data)


def _holds_labels(data: bytes) -> bool:
    head = data[:_BINARY_PROBE]
    return b"labels.v1" in head and bool(_LABEL_LINE.search(head))


class Excluder:
    """The rules, ready for one set of paths."""

    def __init__(self, repo: Repository, rules: Rules, paths: Iterable[str]) -> None:
        self.max_bytes = rules.max_file_bytes
        self._filtered = {
            path
            for path, name in repo.filter_of(paths).items()
            if _OPAQUE_FILTER.search(f"{name} {repo.settings.get(f'filter.{name}.clean', '')}")
        }
        self._configured: Callable[[str], bool] = lambda _: False
        if rules.exclude:
            from pathspec import GitIgnoreSpec

            self._configured = GitIgnoreSpec.from_lines(rules.exclude).match_file

    def by_name(self, path: str, mode: str) -> Exclusion | None:
        if mode == SYMLINK:
            return "symlink"
        if mode == SUBMODULE:
            return "submodule"
        if _SECRET_FILE.search(path):
            return "secret_file"
        if _CASE_TRUTH.search(path):
            return "case_truth"
        if path in self._filtered:
            return "filtered"
        return "configured" if self._configured(path) else None

    def by_content(self, path: str, data: bytes) -> Exclusion | None:
        """Judges a file's content, or a diff body."""
        if b"\0" in data[:_BINARY_PROBE]:
            return "binary"
        # A document may quote a label line; only a data file is made of them.
        is_data = not path.endswith((".md", ".rst", ".py"))
        return "label_file" if (is_data and _holds_labels(data)) or is_own_file(path, data) else None
