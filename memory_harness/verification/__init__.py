"""Running a project's check, and the approval that a committed command needs first."""
