"""A seeded state machine: a user and two agent sessions share one checkout of a real repository.

Every line that anyone writes is unique and says who wrote it, so each handoff can be judged from
git alone. The product is reached only through Claude Code's payloads and the command line.
`checks.KINDS` lists what is checked, and `machine.play` runs one seed.

No hook runs before a command, so two cases cannot be known, and are excused and counted:

- The user saves in a file of the agent's, in the same window between two hook events as an opaque
  command, or as one that writes that file.
- The user saves in a file that is not yet the agent's, and one of its commands writes that file
  before any hook has had cause to look at it: at a start, prompt or stop, or for a file tool.
"""
