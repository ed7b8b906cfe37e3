"""The diff pane. Its work grows with the screen, not with the change."""
