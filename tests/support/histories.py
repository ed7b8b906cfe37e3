"""Generated histories, as graphs and as real repositories."""

import random
import subprocess

from cervello_tui.bisect.history import History


def line(length):
    """Parents by commit number. Commit 0 is the root."""
    return [[]] + [[index] for index in range(length)]


def tangle(length, seed):
    """A history with branches and merges, all of which the last commit contains."""
    chance, parents, tips = random.Random(seed), [[]], [0]
    while len(parents) < length or len(tips) > 1:
        chance.shuffle(tips)
        if len(tips) > 1 and (len(parents) >= length or chance.random() < 0.2):
            own = [tips.pop(), tips.pop() if len(parents) >= length or chance.random() < 0.7 else tips[-1]]
        else:
            own = [chance.randrange(len(parents)) if chance.random() < 0.25 else tips[-1]]
        tips = [tip for tip in tips if tip != own[0]] + [len(parents)]
        parents.append(own)
    return parents


def ancestors(parents, commit):
    found = {commit}
    for index in range(commit, -1, -1):
        if index in found:
            found.update(parents[index])
    return found


def descendants(parents, commit):
    found = {commit}
    for index in range(commit, len(parents)):
        if found.intersection(parents[index]):
            found.add(index)
    return found


def history_of(parents, good=0, bad=None):
    bad = len(parents) - 1 if bad is None else bad
    of_good, of_bad = ancestors(parents, good), ancestors(parents, bad)
    common = of_good & of_bad
    bases = common - {parent for commit in common for parent in parents[commit]}
    inside = {str(commit): [str(parent) for parent in parents[commit]] for commit in sorted(of_bad - of_good)}
    return History(inside, str(good), str(bad), [str(base) for base in sorted(bases)])


def build(root, parents, files_of):
    """Write the history into an empty repository, check out its last commit, and return the ids by number."""
    stream = []
    for index, own in enumerate(parents):
        message = f"Change {index}"
        stream += [
            f"reset refs/heads/main\ncommit refs/heads/main\nmark :{index + 1}",
            f"committer Owner <owner@example.com> {1_700_000_000 + index * 3600} +0000",
            f"data {len(message)}\n{message}",
            *(f"{'merge' if place else 'from'} :{parent + 1}" for place, parent in enumerate(own)),
            "deleteall",
            *(f"M 100644 inline {path}\ndata {len(text.encode())}\n{text}" for path, text in files_of(index).items()),
        ]
    stream += [f"get-mark :{index + 1}" for index in range(len(parents))]
    script = "\n".join([*stream, ""]).encode()
    ids = subprocess.run(["git", "fast-import", "--quiet"], cwd=root, input=script, capture_output=True, check=True)
    subprocess.run(["git", "reset", "--quiet", "--hard"], cwd=root, check=True)
    return ids.stdout.decode().split()
