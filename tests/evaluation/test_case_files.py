import hashlib
import zipfile

import pytest

from cervello_tui.domain.errors import CervelloError
from cervello_tui.engine.evaluation import reporting
from cervello_tui.evaluation.releases import transplant


async def test_files_as_editors_save_them_give_the_same_result(evaluate, corpus):
    clean = await evaluate(cases=["first"])
    for name in ("case.toml", "change.patch"):
        path = corpus / "cases" / "dev" / "first" / name
        text = path.read_bytes().replace(b'category = "logic"', b'Category = "Logic"')
        path.write_bytes(b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"))
    assert (await evaluate(cases=["first"]))["configurations"][0]["runs"] == clean["configurations"][0]["runs"]


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("case.toml", '"logic"', '"typo"', "`defects.0.category`"),
        ("case.toml", "category", "kind", "`defects.0.kind`"),
        ("case.toml", '"shop"', '"../shop"', "`codebase`"),
        ("case.toml", '"shop"', '"other"', "codebase of case second is missing"),
        ("case.toml", "end_line = 13", "end_line = 2", "before start_line"),
        ("case.toml", "13", "999", "shop.py:999"),
        ("case.toml", "schema =", "schema", "not valid TOML"),
        ("change.patch", "return 0", "return 1", "does not apply"),
    ],
)
async def test_a_broken_case_is_named_before_any_model_is_asked(
    evaluate, corpus, model_server, name, old, new, message
):
    path = corpus / "cases" / "val" / "second" / name
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(CervelloError, match=message):
        await evaluate("ollama:tiny")
    assert not model_server.calls


def test_a_function_is_swapped_or_removed_with_its_decorators():
    source = b"class A:\n    @x\n    def f(self):\n        return 2\n\n    def g(self):\n        return 2\n"
    donor = b"class A:\n    def f(self):\n        return 1\n"
    assert transplant("A.f", donor, into=source) == donor + b"\n    def g(self):\n        return 2\n"
    assert transplant("A.f", b"", into=source) == b"class A:\n    def g(self):\n        return 2\n"


@pytest.fixture
def wheels(tmp_path, corpus, monkeypatch):
    """A recipe's releases, in a folder that pip is not yet told of."""
    (folder := tmp_path / "wheels").mkdir()
    recipe = (
        '[recipe]\nproject = "lib"\npath = "lib.py"\nfunction = "f"\nupstream = ""\nintroduced_by = ""\nfixed_by = ""\n'
    )
    for version, role in enumerate(("good", "bad", "fixed"), 1):
        with zipfile.ZipFile(path := folder / f"lib-{version}-py3-none-any.whl", "w") as wheel:
            wheel.writestr("lib.py", f"def f():\n    return '{role}'\n\n\ndef g():\n    return '{role}'\n")
            wheel.writestr(
                f"lib-{version}.dist-info/METADATA", f"Metadata-Version: 2.1\nName: lib\nVersion: {version}\n"
            )
            wheel.writestr(f"lib-{version}.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
        recipe += f'{role} = {{ version = "{version}", sha256 = "{hashlib.sha256(path.read_bytes()).hexdigest()}" }}\n'
    (case := corpus / "cases" / "dev" / "lib").mkdir()
    defect = '[[defects]]\npath = "lib.py"\nstart_line = 2\ndescription = "Bad"\n'
    (case / "case.toml").write_text(f'schema = "case.v1"\n{recipe}{defect}')
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    return folder


async def test_a_recipe_is_not_run_offline_and_is_taken_up_later(evaluate, wheels, outside, monkeypatch):
    offline = await evaluate(cases=["lib", "clean"])
    assert (offline["compared"], offline["pending_runs"]) == (["clean"], 0)
    assert "pip could not fetch lib 2" in offline["not_run"][0]["reason"]
    monkeypatch.setenv("PIP_FIND_LINKS", str(wheels))
    online = await evaluate(cases=["lib", "clean"])
    assert (online["id"], online["compared"]) == (offline["id"], ["clean", "lib"])
    (file,) = reporting.change_of(outside, reporting.get(outside).cases[1]).files
    assert file.body().startswith(b" def f():\n-    return 'good'\n+    return 'bad'\n")
    assert (file.added, file.removed) == (1, 1)


async def test_a_wheel_with_another_hash_is_refused(evaluate, wheels, monkeypatch):
    with zipfile.ZipFile(wheels / "lib-2-py3-none-any.whl", "a") as wheel:
        wheel.writestr("extra.py", "")
    monkeypatch.setenv("PIP_FIND_LINKS", str(wheels))
    assert "pinned sha256" in (await evaluate(cases=["lib"]))["not_run"][0]["reason"]
