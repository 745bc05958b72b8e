"""What the model and the user read. Calm on purpose: urgent wording makes agents quit."""

TAG = "Memory Harness:"
STATE_OPTIONS = "--done TEXT --next TEXT"
