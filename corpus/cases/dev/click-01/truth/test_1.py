import click


def test_a_relative_path_resolves_to_itself(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    resolved = click.Path(resolve_path=True).convert("sub/file.txt", None, None)
    assert resolved == str(tmp_path.resolve() / "sub" / "file.txt")
