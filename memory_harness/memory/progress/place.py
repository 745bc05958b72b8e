"""A place: a goal, and the next step towards it."""

from typing import NamedTuple

from memory_harness.system import files

NONE_WORDS = ("none", "无")
CLEARED = "None."
FINISHED = "None. The last goal is finished."


class Place(NamedTuple):
    goal: str = ""
    next: str = ""

    @staticmethod
    def of(goal: str, next_step: str) -> "Place":
        """From what a file says, where "None." stands for nothing."""
        has_goal = goal != FINISHED and not says_nothing(goal)
        return Place(goal if has_goal else "", "" if says_nothing(next_step) else next_step)

    def shares_goal(self, other: "Place") -> bool:
        return bool(self.goal) and goal_key(self.goal) == goal_key(other.goal)


NOWHERE = Place()


def says_nothing(text: str) -> bool:
    return text.lower().strip("-.。 ") in (*NONE_WORDS, "")


def goal_key(goal: str) -> str:
    """Ticking a box or changing the punctuation does not make a new goal."""
    letters = "".join(c for c in goal.lower().replace("[x]", "") if c.isalnum())
    return files.digest(letters or goal)[:8]
