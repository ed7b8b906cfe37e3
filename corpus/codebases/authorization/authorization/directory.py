"""Users and nested groups. Either is referred to by a principal: `user:<id>` or `group:<name>`."""

import re
from collections import defaultdict
from dataclasses import dataclass

from authorization.errors import Conflict, Invalid, NotFound
from authorization.tokens import new_id

EMAIL = re.compile(r"[^@\s]+@[^@\s]+")
GROUP_NAME = re.compile(r"[a-z][a-z0-9-]{1,62}")


@dataclass
class User:
    id: str
    email: str
    name: str
    active: bool = True

    @property
    def principal(self) -> str:
        return f"user:{self.id}"


def normalize_email(email: str) -> str:
    email = email.strip().lower()
    if len(email) > 254 or not EMAIL.fullmatch(email):
        raise Invalid("that is not an email address")
    return email


class Directory:
    def __init__(self) -> None:
        self._users: dict[str, User] = {}
        self._by_email: dict[str, User] = {}
        self._groups: set[str] = set()
        self._parents: defaultdict[str, set[str]] = defaultdict(set)

    def add_user(self, email: str, name: str) -> User:
        email = normalize_email(email)
        if email in self._by_email:
            raise Conflict(f"{email} has an account already")
        user = User(new_id(), email, name)
        self._users[user.principal] = self._by_email[email] = user
        return user

    def user(self, principal: str) -> User:
        try:
            return self._users[principal]
        except KeyError:
            raise NotFound(f"no user {principal}") from None

    def find_by_email(self, email: str) -> User | None:
        return self._by_email.get(normalize_email(email))

    def users(self) -> list[User]:
        return sorted(self._users.values(), key=lambda user: user.email)

    def add_group(self, name: str) -> str:
        if not GROUP_NAME.fullmatch(name):
            raise Invalid(f"bad group name {name!r}")
        principal = f"group:{name}"
        if principal in self._groups:
            raise Conflict(f"group {name} exists already")
        self._groups.add(principal)
        return principal

    def require(self, principal: str) -> None:
        if principal not in self._users and principal not in self._groups:
            raise NotFound(f"no user or group {principal}")

    def add_member(self, group: str, member: str) -> None:
        self.require(member)
        if group not in self._groups:
            raise NotFound(f"no group {group}")
        if member in self.identities(group):
            raise Conflict(f"{group} would contain itself")
        self._parents[member].add(group)

    def remove_member(self, group: str, member: str) -> None:
        if group not in self._parents.get(member, ()):
            raise NotFound(f"{member} is not a direct member of {group}")
        self._parents[member].remove(group)

    def identities(self, principal: str) -> set[str]:
        """The principal itself, and every group that holds it at any depth."""
        found, frontier = {principal}, [principal]
        while frontier:
            for group in self._parents.get(frontier.pop(), ()):
                if group not in found:
                    found.add(group)
                    frontier.append(group)
        return found
