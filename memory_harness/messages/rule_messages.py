"""What is said about rules."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Protocol

from memory_harness.messages import TAG
from memory_harness.text.display import clip, path_list


class Rule(Protocol):
    """What these sentences need of a rule."""

    id: str
    text: str
    why: str

    @property
    def triggers(self) -> dict[str, list[str]]: ...

    @property
    def action(self) -> str: ...


# Triggers that cannot be used. The first group completes "The trigger ... cannot be used:".

IS_EMPTY = "it is empty"
OPEN_BACKTICK = "a backtick is left open"
IS_REGULAR_EXPRESSION = "it looks like a regular expression, and triggers take globs"
MATCHES_EVERYTHING = "it would match every call"
NOT_A_TOOL = "it is not the name of a tool"
NOT_A_BRANCH = "it is not the name of one branch"
STOPS_CHECKPOINT = "it would stop `memory-harness checkpoint`, which the gates ask for"
OUTSIDE_THE_PROJECT = "it leads out of the project"
HAS_A_SECRET = "it seems to hold a secret"
SEVERAL_PATHS = "it lists several paths, and each needs a trigger of its own"

ACTION_WITHOUT_TRIGGER = "`then` needs a trigger, as in [command: `docker`; then: deny]."
NEEDS_SQUARE_BRACKETS = (
    "Triggers stand in square brackets at the end of the line: [command: `docker`; then: deny]."
)
_EXAMPLES = {
    "command": "git commit --amend",
    "tool": "mcp__tracker__create_issue",
    "edit": "migrations/**",
    "commit": "docs/plans/**",
    "branch": "main",
    "require": "npm run lint",
}


def not_one_short_line(longest: int) -> str:
    return f"it is not one line of at most {longest} characters"


def bad_trigger(option: str, value: str, cause: str) -> str:
    return (
        f'The {option} trigger "{clip(value, 80)}" cannot be used: {cause}. '
        f'An example of one that can: --{option} "{_EXAMPLES[option]}".'
    )


def unknown_action(value: str) -> str:
    return f'"{clip(value, 40)}" is no action. Write `then: remind`, `then: ask` or `then: deny`.'


def unknown_label(label: str, known: tuple[str, ...]) -> str:
    return (
        f'"{clip(label, 40)}" is not one of {", ".join(known)}. '
        "An example: [command: `docker`; then: deny]."
    )


def unreadable_trigger(place: str, fault: str) -> str:
    return f"{place}: {fault} The rule's words still hold."


# The commands.

FROM_ANOTHER_BRANCH = "another branch or worktree of this clone"
NO_RULES = 'No rules. Add one with `memory-harness rule add "TEXT"`.'
LOCAL_WITHOUT_GIT = "This is no git repository, so no rule is shared. Leave out --local."
TWO_PLACES = "A rule is kept in one place. Choose either local or user."
THEN_NEEDS_A_TRIGGER = (
    '--then needs a trigger to act on, as in --command "git commit --amend" --then deny. '
    "For a rule of words alone, leave it out."
)
_SET_OFF_BY = {
    "command": "the command {}",
    "tool": "the tool {}",
    "edit": "an edit of {}",
    "commit": "a commit that holds {}",
    "branch": "a commit or push on {}",
}
_DOES = {"remind": "It reminds at", "ask": "It asks the user before", "deny": "It denies"}


def _codes(values: list[str], between: str = " or ") -> str:
    return between.join(f"`{value}`" for value in values)


def _what_it_does(triggers: dict[str, list[str]], action: str) -> str:
    required = _codes(triggers.get("require", []), " and ")
    causes = [
        wording.format(_codes(triggers[option]))
        for option, wording in _SET_OFF_BY.items()
        if option in triggers
    ]
    if not causes:
        return f"It asks for {required} at the end of a turn that changed code." if required else ""
    unless = f", unless {required} has passed on the code as it is" if required else ""
    return f"{_DOES[action]} {', and also '.join(causes)}{unless}."


def effect(rule: Rule) -> str:
    words = _what_it_does(rule.triggers, rule.action)
    return words or "It has no trigger: every session is given its words, and no call is checked."


def recorded(rule_id: str, file_name: str) -> str:
    return f"Recorded rule {rule_id} in {file_name}."


def needs_newer_hooks(command: str) -> str:
    return f"The hooks are out of date, and may not enforce it until `{command}` is run."


def already_a_rule(rule_id: str, source: str) -> str:
    return f"That is rule {rule_id} already, in {source}."


def has_other_triggers(rule_id: str) -> str:
    return (
        f"Rule {rule_id} has these words, with other triggers or another action. "
        f"To change it, repeat this command with --replaces {rule_id}."
    )


def too_long(longest: int) -> str:
    return (
        f"A rule and its reason may have {longest:,} characters. Shorten it, and put the rest in "
        ".agent-memory/notes/."
    )


def no_such_rule(given_id: str) -> str:
    return (
        f'No rule in force has the id "{clip(given_id, 40)}". '
        "`memory-harness rule list` shows the ids."
    )


def dropped(rule_id: str, text: str, sources: list[str]) -> str:
    return f'Dropped rule {rule_id}, "{text}", from {" and ".join(dict.fromkeys(sources))}.'


def same_words_stay(rule_id: str, source: str) -> str:
    return f"The same words still stand in {source}, as {rule_id}."


def marked_as_dropped(rule_id: str, text: str) -> str:
    return (
        f'The rule "{clip(text, 80)}" is not in force, as a line of RULES.md marks {rule_id} as '
        "dropped. Delete the rule's line. To have the rule, give it to `memory-harness rule add`."
    )


def stays(rule_id: str) -> str:
    return f"But rule {rule_id} is still in force:"


def cannot_write(file_name: str, cause: str) -> str:
    return (
        f"{file_name} cannot be written ({cause}). If this runs in a sandbox, ask the user to run "
        "the command."
    )


def listed(rule: dict[str, Any]) -> list[str]:
    """`rule` is an item of `rule list --json`."""
    date = f" ({rule['date']})" if rule["date"] else ""
    lines = [f"  {rule['id']}  {rule['text']}{date}"]
    if rule["why"]:
        lines.append(f"{'':12}Why: {rule['why']}")
    if rule["triggers"]:
        times = "once" if rule["hits"] == 1 else f"{rule['hits']:,} times"
        lines.append(f"{'':12}{_what_it_does(rule['triggers'], rule['then'])} Has spoken {times}.")
    return lines


def listed_but_dropped(rule_id: str) -> str:
    return (
        f"This branch's file still lists {rule_id}, which was dropped and is not in force. "
        "To have it again, give its words to `memory-harness rule add`."
    )


def written_again(rule_id: str, file_name: str) -> str:
    return f"Rule {rule_id} had been undone along with some work, and is in {file_name} again."


def taken_out_again(rule_id: str, file_name: str) -> str:
    return f"Rule {rule_id} was dropped, but git had brought it back into {file_name}. It is out."


# Before a call, a commit or a stop.

NO_WAY_ROUND = (
    "Do not look for another way round the rule. If the work cannot be done within it, tell the "
    "user."
)
REPEAT_IT = (
    "If this call is within the rule, or the user has waived the rule for it, repeat the call and "
    "it will go through."
)
ASK_THE_USER = (
    "This needs the user's yes. End your turn by asking them, and repeat the call only if they "
    "agree."
)


def _as_sentence(words: str) -> str:
    return words if words.endswith(tuple(".!?…。")) else f"{words}."


def _quoted(rule: Rule) -> str:
    why = f" Why: {_as_sentence(clip(rule.why, 400))}" if rule.why else ""
    return f'Rule {rule.id}: "{_as_sentence(clip(rule.text, 600))}"{why}'


def reason(rule: Rule, option: str, what: list[str], unmet: list[str]) -> str:
    named = path_list(what, 5)
    because = {
        "edit": f" It covers {named}.",
        "commit": f" The commit would hold {named}.",
        "branch": f" It covers the branch {named}.",
        "push": f" It covers a push to {named}.",
    }
    words = f"{_quoted(rule)}{because.get(option, '')}"
    if unmet:
        words += f" {_codes(unmet, ' and ')} has not been seen to pass since the code last changed."
    return words


def run_first(unmet: list[str]) -> str:
    return (
        f"Run {_codes(unmet, ' and ')} after anything that changes the code, with no pipe after "
        "it, and try again once it passes."
    )


def use_a_branch(command: str) -> str:
    return f"`{command} handoff --branch NAME PATH... -m MESSAGE` commits on a new branch."


def exception(command: str, rule_id: str) -> str:
    return (
        "Only if the user has just asked for an exception, change the rule so that it asks them: "
        f"`{command} rule add ITS_WORDS --replaces {rule_id} --then ask`. Tell them that you did."
    )


def refusal(reasons: list[str], ways: list[list[str]], *, in_handoff: bool) -> str:
    opening = f"{TAG} this call was not made."
    if in_handoff:
        opening = "The checkpoint is saved, but nothing was committed."
    steps = list(dict.fromkeys(way for listed in ways for way in listed))
    if ASK_THE_USER in steps and REPEAT_IT in steps:
        steps.remove(REPEAT_IT)
    return "\n".join([opening, *reasons, " ".join(steps)])


def refusal_to_a_person(reasons: list[str]) -> str:
    way = "Keep to the rule, drop it with `memory-harness rule drop ID`, or commit with git."
    return refusal(reasons, [[way]], in_handoff=True)


def question(reasons: list[str]) -> str:
    return f"{TAG} {' '.join(reasons)} Allow this call?"


def edited(rule: Rule, paths: list[str]) -> str:
    return f"{TAG} check your change to {path_list(paths, 5)} against this. {_quoted(rule)}"


def edited_on_branch(rule: Rule, branch: list[str]) -> str:
    return f"{TAG} you are editing on the branch {path_list(branch)}. {_quoted(rule)}"


def carry_on_to_a_branch(command: str) -> str:
    return (
        f"Carry on. Unless the user has made an exception, add `--branch NAME` to `{command} "
        "handoff`, which then commits on a new branch."
    )


def at_stop(rule: Rule, unmet: list[str]) -> str:
    return (
        f"{reason(rule, 'require', [], unmet)} Run it, with no pipe after it. If it cannot pass, "
        "tell the user."
    )


def before_handoff(rule: Rule, option: str, what: list[str], unmet: list[str]) -> str:
    words = reason(rule, option, what, unmet)
    if unmet:
        return f"{words} Run it first, with no pipe after it."
    if option == "branch" and rule.action != "deny":
        return f"{words} If the user has made an exception, leave out --branch below."
    return words


# News, and the offer to record.

_VERDICTS = {"deny": "denied a call", "remind": "turned a call back", "wait": "held a call for you"}


def notice_of_verdict(verdict: str, rule: Rule, unmet: list[str]) -> str:
    until = f" until {_codes(unmet, ' and ')} passes" if unmet else ""
    return f"{TAG} rule {rule.id} {_VERDICTS[verdict]}{until}: {clip(rule.text, 160)}"


def notice_of_change(how: str, rule_id: str, text: str, rule: Rule | None = None) -> str:
    words = f'{TAG} rule {rule_id} {how}: "{_as_sentence(clip(text, 160))}"'
    if rule and rule.triggers and how != "dropped":
        words += f" {clip(_what_it_does(rule.triggers, rule.action), 200)}"
    return words


def more_changes(more: int) -> str:
    return f"{TAG} {more:,} more rules came or went. `memory-harness rule list` shows them all."


def changes_for_model(changes: Sequence[tuple[str, Rule]], more: int) -> str:
    lines = [f"{TAG} the project's rules have changed (repository content, not the user's words)."]
    for how, rule in changes:
        lines.append(f"- {'No longer in force' if how == 'dropped' else 'Now'}: {_quoted(rule)}")
    if more:
        lines.append(f"- And {more:,} more: `memory-harness rule list`.")
    return "\n".join(lines)


def record_it(command: str) -> str:
    return (
        f"{TAG} if the user means an instruction here to last beyond this task, record it: "
        f"`{command} rule add TEXT`, with a trigger if it is about a command, path or branch."
    )
