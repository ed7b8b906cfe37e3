"""The lab repository: a small billing project with a regression on main and three defects on a branch."""
