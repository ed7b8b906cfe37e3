"""Sessions of signed-in people."""

from dataclasses import dataclass

from authorization.clock import DAY, HOUR, Clock
from authorization.directory import User
from authorization.errors import Unauthenticated
from authorization.tokens import digest, new_secret

PREFIX = "ses"
IDLE_LIMIT = 12 * HOUR
LIFETIME = 30 * DAY


@dataclass
class Session:
    owner: str
    second_factor: bool
    started_at: float
    seen_at: float

    def live(self, now: float) -> bool:
        return now < min(self.seen_at + IDLE_LIMIT, self.started_at + LIFETIME)


class Sessions:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._sessions: dict[str, Session] = {}

    def start(self, user: User, second_factor: bool) -> str:
        token, now = new_secret(PREFIX), self._clock()
        self._sessions[digest(token)] = Session(user.principal, second_factor, now, now)
        return token

    def resume(self, token: str) -> Session:
        session, now = self._sessions.get(digest(token)), self._clock()
        if session is None or not session.live(now):
            raise Unauthenticated("the session has ended; sign in again")
        session.seen_at = now
        return session

    def end(self, token: str) -> None:
        self._sessions.pop(digest(token), None)

    def end_all(self, owner: str) -> int:
        keys = [key for key, session in self._sessions.items() if session.owner == owner]
        for key in keys:
            del self._sessions[key]
        return len(keys)

    def sweep(self) -> None:
        now = self._clock()
        self._sessions = {key: session for key, session in self._sessions.items() if session.live(now)}
