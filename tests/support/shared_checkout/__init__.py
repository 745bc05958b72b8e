"""A seeded state machine: a user and two agent sessions share one checkout of a real repository.

Every line that anyone writes is unique and says who wrote it, so each handoff can be judged from
git alone. The product is reached only through Claude Code's payloads and the command line.
`checks.KINDS` lists what is checked, and `machine.play` runs one seed.

One case is excused, because no hook can know it: the user saves in a file between two hook events,
and in that same window one of the agent's shell commands also writes that file, or is an opaque
command while the file is already the agent's.
"""
