import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from cervello_tui.checkpoint.cache import Cache
from cervello_tui.engine import changes
from cervello_tui.engine.context import FOR_A_CHANGE, retriever
from cervello_tui.git.repository import Repository
from cervello_tui.git.runner import GitError
from cervello_tui.providers.prompts import estimate_tokens
from cervello_tui.retrieval.retriever import Retriever
from tests.support.project import Project

CORPUS = Path(__file__).parents[2] / "corpus"

#: In each project the change makes `pay` call `post`. NEEDED marks what a reviewer must see, and NOISE what not.
PROJECTS = {
    "shop/pay.py": {
        "shop/pay.py": "from shop.ledger import Ledger\n\ndef pay(ledger: Ledger):\n    # NEEDED around\n    EDIT\n",
        "shop/ledger.py": "class Ledger:\n    def post(self, key):\n        return seen(key)  # NEEDED definition\n\n"
        "def seen(key):\n    return 'NEEDED helper'\n",
        "web/views.py": "from shop import pay\n\ndef checkout():\n    pay.pay(None)  # NEEDED caller\n",
        "tests/test_pay.py": "from shop.pay import pay\n\ndef test_it():\n    pay(None)  # NEEDED test\n",
        "blog/feed.py": "def post(text):\n    'NOISE'\ndef pay():\n    'NOISE'\ndef go():\n    pay()  # NOISE\n",
    },
    "src/pay.js": {
        "src/pay.js": "const ledger = require('./ledger');\n\nfunction pay() {\n  // NEEDED around\n  EDIT\n}\n",
        "src/ledger.js": "exports.post = function (key) {\n  return 'NEEDED definition';\n};\n",
        "src/cart.js": "import { pay } from './pay';\n\nconst buy = () => {\n  pay(); // NEEDED caller\n};\n",
        "src/pay.test.js": "import { pay } from './pay';\n\nit('pays', () => {\n  pay(); // NEEDED test\n});\n",
        "blog/feed.js": "function post() {\n  return 'NOISE';\n}\n",
    },
    "src/pay.ts": {
        "src/pay.ts": "import { Ledger } from './books';\n\nexport function pay(ledger: Ledger) {\n  EDIT\n}\n",
        "src/books/index.ts": "export * from './double-entry';\n",
        "src/books/double-entry.ts": "export class Ledger {\n  // NEEDED definition\n  async post() {}\n}\n",
        "ui/Buy.tsx": "import { pay } from '../src/pay';\n\nconst Buy = () => <a onClick={pay}>NEEDED caller</a>;\n",
        "blog/feed.py": "class Ledger:\n    def post(self):\n        return 'NOISE'\n",
    },
    "shop/pay.go": {
        "shop/pay.go": "package shop\n\nfunc pay(ledger *Ledger) {\n\t// NEEDED around\n\tEDIT\n}\n",
        "shop/books.go": "package shop\n\n// NEEDED definition\nfunc (l *Ledger) post(key int) {}\n",
        "shop/cart.go": "package shop\n\nfunc Buy() {\n\tpay(nil) // NEEDED caller\n}\n",
        "shop/pay_test.go": "package shop\n\nfunc TestPay() {\n\tpay(nil) // NEEDED test\n}\n",
        "blog/feed.go": "package blog\n\nfunc Show() {\n\tpay(nil) // NOISE\n}\n",
    },
    "src/pay.rs": {
        "src/pay.rs": "use crate::books::Ledger;\n\npub fn pay(ledger: &Ledger) {\n    EDIT\n}\n",
        "src/books.rs": "impl Ledger {\n    /// NEEDED definition\n    pub fn post(&self, key: u8) {}\n}\n",
        "src/cart.rs": "use crate::pay;\n\nfn buy() {\n    pay::pay(x); // NEEDED caller\n}\n",
        "src/feed.rs": "fn post() {\n    // NOISE\n}\n",
    },
    "Pay.java": {
        "Pay.java": "class Pay {\n  void payOrder() {\n    // NEEDED around\n    EDIT\n  }\n}\n",
        "Ledger.java": "class Ledger {\n  public void post(int key) {\n    // NEEDED definition\n  }\n}\n",
        "Cart.kt": "fun buy() {\n  pay.payOrder() // NEEDED caller\n}\n",
        "Feed.java": "class Feed {\n  void show() {} // NOISE\n}\n",
    },
}


def edited(project, path, files, saved=str.encode):
    project.commit({name: saved(text.replace("EDIT", "idle()")) for name, text in files.items()})
    project.write({path: saved(files[path].replace("EDIT", "ledger.post(1)"))})


def snippets(project, budget=8000, hunks=False):
    checkpoint = project.capture(uncommitted=True)
    lines = {file.path: file.diff.changed_lines for file in checkpoint.included}
    shown = {
        file.path: {file.diff.new_numbers[row] for hunk in file.diff.hunks() for row in hunk}
        for file in checkpoint.included
    }
    return retriever(project.engine(), checkpoint).for_lines(lines, budget, shown if hunks else None)


def context(project, **options):
    return "".join(snippet.render() for snippet in snippets(project, **options))


@pytest.fixture
def shop(project):
    edited(project, "shop/pay.py", PROJECTS["shop/pay.py"])
    return project


@pytest.mark.parametrize("path", PROJECTS)
def test_surroundings_definitions_callers_and_tests_are_found(project, path):
    files = PROJECTS[path]
    edited(project, path, files)
    found = context(project)
    assert [
        line for text in files.values() for line in text.split("\n") if "NEEDED" in line and line not in found
    ] == []
    assert "NOISE" not in found
    assert "ledger.post(1)" not in found


@pytest.mark.parametrize("path", ["shop/pay.py", "Pay.java"])
def test_crlf_and_a_byte_order_mark_change_nothing(tmp_path, path):
    plain, windows = Project(tmp_path / "plain"), Project(tmp_path / "windows")
    edited(plain, path, PROJECTS[path])
    edited(windows, path, PROJECTS[path], lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert context(windows) == context(plain) != ""


@pytest.mark.parametrize("budget", [0, 10, 40, 80, 8000])
def test_snippets_keep_to_the_budget_and_quote_real_lines_once(shop, budget):
    found = snippets(shop, budget)
    assert sum(estimate_tokens(snippet.render()) for snippet in found) <= budget
    assert bool(found) == (budget > 10)
    seen = []
    for snippet in found:
        path, start, end = snippet.location
        assert snippet.text == "\n".join((shop.root / path).read_text().split("\n")[start - 1 : end])
        seen += [(path, line) for line in range(start, end + 1)]
    assert len(seen) == len(set(seen))


def test_lines_that_the_prompt_shows_are_left_out(shop):
    assert "NEEDED around" not in context(shop, hunks=True)


def test_the_callers_of_a_deleted_function_are_found(project):
    project.commit(PROJECTS["shop/pay.py"])
    project.write({"shop/pay.py": None})
    assert "web/views.py:3-4 (uses the deleted pay)" in context(project)


def test_what_sets_a_field_is_found(project):
    model = "class Parcel:\n    scans: list\n"
    tracking = "from model import Parcel\n\ndef record(parcel, scan):\n    parcel.scans.append(scan)\n"
    project.commit({"model.py": model, "tracking.py": tracking, "late.py": "from model import Parcel\n"})
    project.write({"late.py": "from model import Parcel\n\ndef last(parcel: Parcel):\n    return parcel.scans[-1]\n"})
    assert "parcel.scans.append(scan)" in context(project)


def test_a_long_caller_is_cut_to_its_start_and_the_call(project):
    body = "".join(f"    step_{n}()\n" for n in range(300))
    caller = f"from shop.pay import pay\n\ndef checkout():\n{body}    pay(None)\n{body}"
    edited(project, "shop/pay.py", PROJECTS["shop/pay.py"] | {"web/views.py": caller})
    found = [snippet.text for snippet in snippets(project) if snippet.location.path == "web/views.py"]
    assert "def checkout" in found[0]
    assert "pay(None)" in found[1]
    assert sum(text.count("\n") for text in found) < 30


def test_exclusions_and_masking_apply(project):
    key = "AKIA" + "Q" * 16
    files = {
        "deploy.sh": "EDIT\n",
        ".cervello.toml": 'exclude = ["private/"]\n',
        ".env": "POST_KEY=1 # post( LEAK\n",
        "private/tool.sh": "post() { LEAK; }\n",
        "labels/all.jsonl": '{"schema": "labels.v1", "title": "post( LEAK"}\n',
        "cases/dev/one/case.toml": "post = 'LEAK'\n",
        "tool.sh": f"post() {{ use {key}; }}\n",
    }
    edited(project, "deploy.sh", files)
    found = context(project)
    assert "post() { use [masked:aws-access-key:" in found
    assert "LEAK" not in found
    assert key not in "".join(path.read_text() for path in project.root.glob(".git/cervello/context-cache/*/*"))


def test_only_the_checkpoint_is_read(shop):
    checkpoint, before = shop.capture(), snippets(shop)
    shop.commit({"shop/ledger.py": None, "shop/pay.py": "gone\n"})
    shutil.rmtree(shop.root / ".git/cervello/context-cache")
    assert retriever(shop.engine(), checkpoint).for_lines({"shop/pay.py": [5]}, 8000) == before


def test_the_users_grep_settings_and_a_damaged_cache_change_nothing(shop):
    before = context(shop)
    for name, value in {"color.ui": "always", "grep.lineNumber": "true", "grep.column": "true"}.items():
        shop.git("config", name, value)
    entries = list(shop.root.glob(".git/cervello/context-cache/*/*"))
    assert entries
    for entry in entries:
        entry.write_text("[")
    assert context(shop) == before


def test_a_git_without_perl_patterns_serves_too(shop, monkeypatch):
    read = Repository.read

    def without_perl(repo, *arguments, **options):
        if "-P" in arguments:
            raise GitError("cannot use Perl-compatible regexes when not compiled with USE_LIBPCRE")
        return read(repo, *arguments, **options)

    monkeypatch.setattr(Repository, "read", without_perl)
    assert "NEEDED caller" in context(shop)


def test_a_first_commit_has_context_from_its_own_files(project):
    project.write({name: text.replace("EDIT", "ledger.post(1)") for name, text in PROJECTS["shop/pay.py"].items()})
    found = retriever(project.engine(), project.capture()).for_lines({"shop/pay.py": [5, 99], "absent.py": [1]}, 8000)
    assert "NEEDED definition" in "".join(snippet.text for snippet in found)


def corpus_case(folder, root):
    case = tomllib.loads((folder / "case.toml").read_text())
    project = Project(Path(shutil.copytree(CORPUS / "codebases" / case["codebase"], root)))
    project.commit()
    project.git("apply", str(folder / "change.patch"))
    return project


def test_the_same_input_gives_the_same_bytes_whatever_came_before(tmp_path):
    project = corpus_case(CORPUS / "cases/dev/payments-01", tmp_path / "repo")
    script = """
import pathlib
from cervello_tui.domain.change import ChangeSpec
from cervello_tui.engine import changes
from cervello_tui.engine import context
from cervello_tui.engine import core
engine = core.Engine.open(pathlib.Path())
checkpoint = changes.capture(engine, ChangeSpec())
retriever = context.retriever(engine, checkpoint)
retriever.for_lines({"payments/payouts.py": range(30, 60)}, 500)
for snippet in retriever.for_lines({file.path: file.diff.changed_lines for file in checkpoint.included[::-1]}, 8000):
    print(snippet.render(), end="")"""
    env = os.environ | {"PYTHONHASHSEED": "7"}
    assert subprocess.check_output([sys.executable, "-c", script], cwd=project.root, env=env, text=True) == context(
        project
    )


def test_nine_tenths_of_what_the_tuning_cases_need_is_found(tmp_path):
    needed, found = set(), set()
    for file in [*CORPUS.glob("cases/dev/*/case.toml"), *CORPUS.glob("cases/val/*/case.toml")]:
        defects = tomllib.loads(file.read_text()).get("defects", [])
        if needs := [
            (need["path"], need["start_line"], need["end_line"]) for one in defects for need in one.get("needs", [])
        ]:
            project = corpus_case(file.parent, tmp_path / file.parent.name)
            for lines, places in ((needed, needs), (found, [one.location for one in snippets(project, hunks=True)])):
                lines |= {(file, path, line) for path, start, end in places for line in range(start, end + 1)}
    assert len(needed & found) >= 0.9 * len(needed) > 50


def test_a_file_too_big_to_parse_is_searched_as_plain_text(project):
    filler = "".join(f"unrelated_{number} = {number}\n" for number in range(30_000))
    project.commit({"big.py": f"def charge_card(amount):\n    return amount\n{filler}charge_card(1)\n"})
    project.write({"big.py": f"def charge_card(amount):\n    return amount\n{filler}charge_card(2)\n"})
    snippets = retriever(project.engine(), project.capture()).for_lines({"big.py": [30_003]}, 2000)
    assert [snippet.reason for snippet in snippets if snippet.location.start_line == 1] == [
        "seems to define charge_card"
    ]


def test_what_is_kept_between_questions_never_changes_an_answer(shop):
    checkpoint, answers = shop.capture(), []
    for kept_bytes in (0, FOR_A_CHANGE):
        asked = Retriever(changes.tree(shop.engine(), checkpoint), Cache(shop.root / "no/cache"), kept_bytes)
        questions = [{file.path: [line]} for file in checkpoint.included for line in sorted(file.diff.changed_lines)]
        answers.append([asked.for_lines(lines, 2000) for lines in questions * 2])
    assert answers[0] == answers[1] and any(answers[0])
