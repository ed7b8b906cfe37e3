import pytest

from cervello_tui.domain.errors import CervelloError
from cervello_tui.engine import fixing
from cervello_tui.reproduce.patching import BadPatchError, Edit, edited, patch_of

MODEL = "ollama:tiny"


def proposal(old="prices[1:]", new="prices", path="shop.py"):
    return {"explanation": "The slice drops the first price.", "edits": [{"path": path, "old": old, "new": new}]}


async def test_the_command_gives_a_patch_that_git_applies_and_applies_nothing(shop, model_server):
    test_file = (await shop.verify(shop.proof)).details["test_file"]
    model_server.script = [proposal(new="prices[2:]"), proposal()]
    project, status = shop.project, shop.project.git("status", "--short")
    fix = project.json("fix", shop.finding.id, "--model", MODEL)
    assert (fix["before"]["exit_code"], fix["after"]["exit_code"], fix["notices"]) == (1, 0, [])
    assert "assert 0 == 3" in model_server.calls[1].prompt
    assert project.git("status", "--short") == status
    project.git("apply", fix["file"])
    assert project.git("diff") == "" and (project.root / test_file).read_text() == shop.proof


async def test_a_patch_that_dodges_the_test_gives_no_file(shop, model_server, tmp_path):
    await shop.verify(shop.proof)
    model_server.script = [proposal(path="conftest.py"), proposal(new="__import__('pytest').skip('no')")]
    with pytest.raises(CervelloError, match=r"(?s)did not work, twice.*does not run"):
        await fixing.fix(shop.project.engine(model=MODEL), shop.finding, output=tmp_path / "fix.patch")
    assert "only these may be edited: shop.py" in model_server.calls[1].prompt
    assert not (tmp_path / "fix.patch").exists()


async def test_says_when_the_owner_has_the_test_and_has_moved_on(shop, model_server):
    await shop.verify(shop.proof, "repo/test_shop.py")
    shop.project.write({"shop.py": "rewritten\n"})
    model_server.answer = proposal()
    fix = await fixing.fix(shop.project.engine(model=MODEL), shop.finding)
    assert "test_shop.py" not in fix.patch and fix.finding.evidence[-1].details["patch"] == fix.patch
    assert "you have your own copy" in fix.notices[0] and "moved on" in fix.notices[1]
    with pytest.raises(CervelloError, match="is not a patch"):
        await fixing.fix(shop.project.engine(model=MODEL), fix.finding, output=shop.project.root / "shop.py")


async def test_needs_a_verified_finding(shop):
    with pytest.raises(CervelloError, match="cervello verify"):
        await fixing.fix(shop.project.engine(model=MODEL), shop.finding)


class Files(dict):
    def read(self, paths):
        return {path: self[path] for path in paths}


@pytest.mark.parametrize("content", [b"a\nb\nc\n", b"a\r\nb\r\nc\r\n", b"\xef\xbb\xbfa\nb", b"\xe9\na\nb\n"])
def test_a_patch_keeps_line_ends_encoding_mode_and_an_odd_name(project, content):
    path = 'd ir/"é".py'
    project.write({path: content})
    (project.root / path).chmod(0o755)
    files = edited(Files({path: content}), [path], [Edit(path=path, old="a\nb", new="a\nB")])
    (patch := project.root.parent / "fix.patch").write_bytes(patch_of(project.root, files))
    project.git("apply", str(patch))
    assert (project.root / path).read_bytes() == content.replace(b"b", b"B")
    assert (project.root / path).stat().st_mode & 0o100


def test_the_users_git_template_does_not_shape_a_patch(tmp_path, monkeypatch):
    (tmp_path / "template/info").mkdir(parents=True)
    (tmp_path / "template/info/attributes").write_text("* -diff\n")
    monkeypatch.setenv("GIT_TEMPLATE_DIR", str(tmp_path / "template"))
    assert b"\n+a = 1\n" in patch_of(tmp_path, {"a.py": b"a = 1\n"})


@pytest.mark.parametrize(("old", "words"), [("x", "2 times"), ("z", "0 times"), ("y", "changes nothing")])
def test_an_edit_must_name_one_place_and_change_it(old, words):
    with pytest.raises(BadPatchError, match=words):
        edited(Files(a=b"x x y"), ["a"], [Edit(path="a", old=old, new="y")])


def test_a_patch_never_holds_a_mask(tmp_path):
    (tmp_path / "a").write_bytes(content := b"key = '[masked]'\nb\nc\n")
    assert b"masked" not in patch_of(tmp_path, {"a": content.replace(b"c", b"C")})
    with pytest.raises(BadPatchError, match="masked secret"):
        patch_of(tmp_path, {"a": content.replace(b"b", b"B")})
