"""The database's tables, as ordered migrations. Append to the list; never edit what has been released."""

MIGRATIONS = [
    """
    CREATE TABLE users (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        email TEXT NOT NULL UNIQUE,
        name TEXT NOT NULL
    );
    CREATE TABLE tokens (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        user_id INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
        name TEXT NOT NULL,
        digest TEXT NOT NULL UNIQUE,
        read_only INTEGER NOT NULL,
        expires_at INTEGER NOT NULL
    );
    CREATE TABLE workspaces (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        slug TEXT NOT NULL UNIQUE,
        name TEXT NOT NULL,
        plan TEXT NOT NULL DEFAULT 'free'
    );
    CREATE TABLE members (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        workspace_id INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
        user_id INTEGER NOT NULL REFERENCES users,
        role TEXT NOT NULL,
        UNIQUE (workspace_id, user_id)
    );
    CREATE TABLE invitations (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        workspace_id INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
        email TEXT NOT NULL,
        role TEXT NOT NULL,
        digest TEXT NOT NULL UNIQUE,
        expires_at INTEGER NOT NULL,
        UNIQUE (workspace_id, email)
    );
    CREATE TABLE audit_events (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        workspace_id INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
        user_id INTEGER NOT NULL REFERENCES users,
        action TEXT NOT NULL,
        details TEXT NOT NULL,
        at INTEGER NOT NULL
    );
    CREATE INDEX audit_by_workspace ON audit_events (workspace_id, id);
    """,
    """
    CREATE TABLE projects (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        workspace_id INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
        name TEXT NOT NULL,
        private INTEGER NOT NULL DEFAULT 0,
        archived INTEGER NOT NULL DEFAULT 0
    );
    CREATE TABLE project_members (
        project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
        member_id INTEGER NOT NULL REFERENCES members ON DELETE CASCADE,
        PRIMARY KEY (project_id, member_id)
    );
    CREATE TABLE tasks (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        workspace_id INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
        project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
        title TEXT NOT NULL,
        description TEXT NOT NULL DEFAULT '',
        status TEXT NOT NULL DEFAULT 'todo',
        assignee_id INTEGER REFERENCES members ON DELETE SET NULL,
        due_on TEXT,
        version INTEGER NOT NULL DEFAULT 1,
        updated_at INTEGER NOT NULL
    );
    CREATE INDEX tasks_by_project ON tasks (project_id, id);
    CREATE INDEX tasks_by_workspace ON tasks (workspace_id);
    CREATE TABLE comments (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        workspace_id INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
        task_id INTEGER NOT NULL REFERENCES tasks ON DELETE CASCADE,
        author_id INTEGER NOT NULL REFERENCES users,
        text TEXT NOT NULL,
        created_at INTEGER NOT NULL,
        edited_at INTEGER
    );
    CREATE INDEX comments_by_task ON comments (task_id, id);
    CREATE TABLE attachments (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        workspace_id INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
        task_id INTEGER NOT NULL REFERENCES tasks,
        filename TEXT NOT NULL,
        size INTEGER NOT NULL,
        blob_key TEXT NOT NULL
    );
    CREATE INDEX attachments_by_task ON attachments (task_id);
    """,
    """
    CREATE TABLE webhooks (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        workspace_id INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
        url TEXT NOT NULL,
        secret TEXT NOT NULL,
        last_event_id INTEGER NOT NULL,
        failures INTEGER NOT NULL DEFAULT 0,
        next_attempt_at INTEGER NOT NULL DEFAULT 0
    );
    """,
]
