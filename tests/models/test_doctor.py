from cervello_tui.engine.core import Choices
from cervello_tui.engine.doctor import examine
from cervello_tui.engine.hooks import installing


async def states(directory, **choices):
    return {name: (state, detail) for name, state, detail in await examine(directory, Choices(**choices))}


def test_a_machine_with_no_model_is_healthy(project):
    found = {check["name"]: check["state"] for check in project.json("doctor")["checks"]}
    assert [found[name] for name in ("git", "store", "ruff", "ollama", "reviewer")] == ["ok"] * 3 + ["absent"] * 2


async def test_what_the_user_chose_must_work(project, model_server, user_config):
    user_config.write_text('[checks]\nlint = ["no-such-program"]')
    found = await states(project.root, model="ollama:tiny", labeler="ollama:other")
    assert found["reviewer"] == ("ok", "ollama:tiny, on this machine")
    assert found["pre-labeler"] == ("broken", "ollama:other is not installed. Run `ollama pull other`.")
    assert (found["check:lint"][0], model_server.calls) == ("broken", [])


async def test_it_works_outside_a_repository(tmp_path):
    found = await states(tmp_path, model="anthropic:any-id")
    assert found["repository"][0] == "absent"
    assert found["reviewer"][0] == "broken"
    assert "ANTHROPIC_API_KEY" in found["reviewer"][1]


async def test_a_damaged_store_hides_no_other_check(project):
    project.write({".git/cervello/cervello.db": "not a database" * 100})
    found = await states(project.root)
    assert [found[name][0] for name in ("store", "ruff", "ollama")] == ["broken", "ok", "absent"]


async def test_a_hook_that_git_would_skip_is_broken(project):
    hook = installing.install_pre_push(project.engine())
    assert (await states(project.root))["pre-push hook"][0] == "ok"
    hook.chmod(0o644)
    assert (await states(project.root))["pre-push hook"][0] == "broken"


async def test_a_bad_config_is_named(project, user_config):
    user_config.write_text("modle = 1")
    state, detail = (await states(project.root))["config"]
    assert (state, "`modle`" in detail) == ("broken", True)
