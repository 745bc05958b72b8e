"""What the model is told of its tasks, and of a lesson or preference that it records."""

OPEN_TASKS = "Open"
CLOSED_TASKS = "Closed, not to be reopened"


def active_task(task_id: str, title: str) -> str:
    return f"Active task {task_id}: {title}"


def task_criterion(criterion: str) -> str:
    return f"- Done when: {criterion}"


def task_list(label: str, names: list[str], left_out: int) -> str:
    if left_out:
        names = [*names, f"{left_out} more"]
    return f"{label}: {'; '.join(names)}"


def remembered(file: str) -> str:
    return f"Remembered in {file}"


def remembered_beside_similar(file: str, place: str, similar: str) -> str:
    return f"Remembered in {file}. If it repeats or replaces {place}, remove that: {similar}"


def already_remembered(place: str, text: str) -> str:
    return f"Not added: {place} already says: {text}"
