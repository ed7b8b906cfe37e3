"""Roles in a workspace. Each may do all that the ones below it may."""

from enum import IntEnum


class Role(IntEnum):
    GUEST = 1
    MEMBER = 2
    ADMIN = 3
    OWNER = 4

    @classmethod
    def named(cls, name: str) -> "Role":
        return cls[name.upper()]

    @property
    def label(self) -> str:
        return self.name.lower()

    def may_manage(self, other: "Role") -> bool:
        """Owners manage anyone. Admins manage only those below them."""
        return self is Role.OWNER or (self is Role.ADMIN and other < Role.ADMIN)


ROLE_NAMES = tuple(role.label for role in Role)
