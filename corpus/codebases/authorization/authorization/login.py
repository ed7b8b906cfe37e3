"""Signing in with a password and, where one is enrolled, a one-time code."""

from authorization.audit import AuditLog
from authorization.clock import MINUTE, Clock
from authorization.directory import Directory, normalize_email
from authorization.errors import SecondFactorRequired, Unauthenticated
from authorization.passwords import Passwords
from authorization.sessions import Sessions
from authorization.throttle import Throttle
from authorization.totp import Authenticators


class Login:
    def __init__(
        self,
        directory: Directory,
        passwords: Passwords,
        authenticators: Authenticators,
        sessions: Sessions,
        audit: AuditLog,
        clock: Clock,
    ) -> None:
        self._directory = directory
        self._passwords = passwords
        self._authenticators = authenticators
        self._sessions = sessions
        self._audit = audit
        self.throttle = Throttle(clock, attempts=8, window=15 * MINUTE)

    def sign_in(self, email: str, password: str, code: str | None = None) -> str:
        """Return a session token. A failure never reveals whether the account exists."""
        email = normalize_email(email)
        self.throttle.attempt(email)
        user = self._directory.find_by_email(email)
        if not self._passwords.matches(user and user.principal, password) or not user.active:
            self._audit.record("anonymous", "login.failed", email=email)
            raise Unauthenticated("wrong email or password")
        second_factor = self._authenticators.enrolled(user.principal)
        if second_factor:
            if code is None:
                raise SecondFactorRequired("enter the code from your authenticator")
            if not self._authenticators.accept(user.principal, code):
                self._audit.record(user.principal, "login.wrong_code")
                raise Unauthenticated("the code is wrong")
        self.throttle.reset(email)
        self._audit.record(user.principal, "login.succeeded", second_factor=second_factor)
        return self._sessions.start(user, second_factor)

    def change_password(self, token: str, current: str, new: str) -> str:
        """Sign the user out everywhere, and return a fresh token for this device."""
        session = self._sessions.resume(token)
        user = self._directory.user(session.owner)
        self.throttle.attempt(user.email)
        if not self._passwords.matches(user.principal, current):
            raise Unauthenticated("the current password is wrong")
        self._passwords.set(user.principal, new)
        self._sessions.end_all(session.owner)
        self._audit.record(user.principal, "password.changed")
        return self._sessions.start(user, session.second_factor)
