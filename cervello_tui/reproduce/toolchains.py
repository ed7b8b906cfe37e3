"""Finds the project's own interpreter and dependencies, and what of them the sandbox must see."""

import json
import re
import shutil
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.text import one_line
from cervello_tui.git.repository import Repository
from cervello_tui.reproduce.reproduction import Runner
from cervello_tui.sandbox import process

_OLDEST_NODE = (22, 18)
_OLDEST_PYTHON = (3, 8)
#: From here on pytest needs nothing but `_PYTEST`, all of it plain Python.
_OLDEST_BORROWER = (3, 11)
_PYTEST = ("pytest", "_pytest", "py", "pluggy", "iniconfig", "packaging", "pygments")
#: Never a whole prefix, which can be the home directory.
_PREFIX_PARTS = ("lib", "lib64", "pyvenv.cfg", "share/zoneinfo")
_ASK_PYTHON = (
    "import json, site, sys; print(json.dumps([sys.version_info[:3], sys.executable, sys.base_prefix, "
    "site.getusersitepackages(), site.getsitepackages()]))"
)


class ToolchainError(CervelloError):
    pass


@dataclass(frozen=True)
class Toolchain:
    runner: Runner
    program: Path
    #: For people, such as `Python 3.12.4 (.venv/bin/python)`.
    name: str
    readable: tuple[Path, ...]
    #: Packages outside the interpreter's own folders: the user's, installed with `pip install --user`.
    user_site: Path | None = None
    #: Cervello's own pytest, for an interpreter that has none.
    lent: tuple[Path, ...] = ()


async def find(runner: Runner, repo: Repository | None, cited_path: str = "") -> Toolchain:
    return await (_python(repo, cited_path) if runner == "pytest" else _node(repo))


def installed(repo: Repository, folder: str) -> Path | None:
    """A folder of dependencies, unless git tracks it: a change must not choose what we run or show to the sandbox."""
    path = repo.root / folder
    return path if path.is_dir() and not repo.read("ls-files", "--", f":(literal){folder}") else None


def _nearest_venv(repo: Repository, cited_path: str) -> Path | None:
    """A project in a subfolder has its own. What lies behind a link or in a submodule could be the change's choice."""
    nearest = installed(repo, ".venv")
    for folder in reversed(Path(cited_path).parents[:-1]):
        if (repo.root / folder).is_symlink() or (repo.root / folder / ".git").exists():
            break
        nearest = installed(repo, str(folder / ".venv")) or nearest
    return nearest


async def _python(repo: Repository | None, cited_path: str) -> Toolchain:
    if repo and (own := _nearest_venv(repo, cited_path)):
        found: str | None = str(own / "bin" / "python")
    else:
        found = shutil.which("python") or shutil.which("python3")
    if not found:
        raise ToolchainError(
            "The project has no .venv, and no `python` is on PATH. Make one with `python3 -m venv .venv`."
        )
    # This runs outside the sandbox. With -I -S it loads nothing from the project, not even through a .pth file.
    answer = await _ask(repo, found, "-I", "-S", "-c", _ASK_PYTHON)
    version, executable, base, user_site, sites = json.loads(answer)
    program = Path(executable)
    name = f"Python {'.'.join(map(str, version))} ({_shown(program, repo)})"
    if tuple(version) < _OLDEST_PYTHON:
        raise ToolchainError(f"{name} is too old. Give the project a .venv with Python 3.8 or later.")
    prefixes, shares_packages = [Path(base)], True
    if (settings := program.parent.parent / "pyvenv.cfg").exists():
        prefixes.append(settings.parent)
        shares_packages = bool(re.search(rb"(?i)include-system-site-packages *= *true", settings.read_bytes()))
        sites = [*settings.parent.glob("lib*/*/site-packages"), *(sites if shares_packages else ())]
    user = [Path(user_site)] if shares_packages and Path(user_site).is_dir() else []
    lent: tuple[Path, ...] = ()
    if not any(Path(site, "pytest").is_dir() for site in [*sites, *user]):
        lent = own_pytest() if tuple(version) >= _OLDEST_BORROWER else ()
        if not lent:
            raise ToolchainError(f"{name} has no pytest. Install it with `{program} -m pip install pytest`.")
        name += ", which has no pytest and borrows Cervello's"
    return Toolchain("pytest", program, name, (*_readable(program, prefixes), *user), next(iter(user), None), lent)


async def _node(repo: Repository | None) -> Toolchain:
    cure = f"Install Node {'.'.join(map(str, _OLDEST_NODE))} or later."
    if not (found := shutil.which("node")):
        raise ToolchainError(f"`node` is not on PATH. {cure}")
    version, executable = json.loads(
        await _ask(repo, found, "-p", "JSON.stringify([process.version, process.execPath])")
    )
    program = Path(executable)
    name = f"Node {version[1:]} ({_shown(program, repo)})"
    if tuple(map(int, version[1:].split(".")[:2])) < _OLDEST_NODE:
        raise ToolchainError(f"{name} is too old. {cure}")
    return Toolchain("node", program, name, _readable(program, [program.parent.parent]))


async def _ask(repo: Repository | None, *command: str) -> str:
    """Asked in the repository, where pyenv and its kind choose the project's version."""
    try:
        done = await process.run(command, cwd=repo.root if repo else None, timeout=30, errors_apart=True)
    except OSError as error:
        raise ToolchainError(f"{command[0]} does not start: {error.strerror}. Install it again.") from None
    answer = done.output.strip().rpartition("\n")[2]
    if done.exit_code or not answer.startswith("["):
        raise ToolchainError(
            f"{command[0]} does not work: {one_line(done.errors)[-300:] or 'no answer'}. Install it again."
        )
    return answer


def _readable(program: Path, prefixes: list[Path]) -> tuple[Path, ...]:
    """Each link on the way to the program, and its libraries, under both the names that they are known by."""
    links = [program]
    while links[-1].is_symlink():
        links.append(Path(links[-1].parent, links[-1].readlink()))
    shared = (Path.home(), Path.home() / ".local")
    folders = [prefix / part for prefix in prefixes for part in _PREFIX_PARTS]
    folders += [prefix / "bin" for prefix in prefixes if prefix not in shared]
    places = [*(link for link in links if ".." not in link.parts), *folders]
    return tuple({name for place in places if place.exists() for name in (place, place.resolve())})


def own_pytest() -> tuple[Path, ...]:
    origins = [Path(spec.origin) for name in _PYTEST if (spec := find_spec(name)) and spec.origin]
    packages = tuple(origin.parent if origin.name == "__init__.py" else origin for origin in origins)
    return packages if len(packages) == len(_PYTEST) else ()


def copy_packages(packages: tuple[Path, ...], folder: Path) -> None:
    """Copies, since the folder that they are in holds all of Cervello's other dependencies too."""
    for package in packages:
        copy = shutil.copytree if package.is_dir() else shutil.copy2
        copy(package, folder / package.name)


def _shown(program: Path, repo: Repository | None) -> str:
    return str(program.relative_to(repo.root) if repo and program.is_relative_to(repo.root) else program)
