"""What one of `doctor`'s checks found."""

from __future__ import annotations

from pydantic import BaseModel

from memory_harness.hosts.condition import Level


class Diagnosis(BaseModel):
    check: str
    level: Level
    detail: str
    fix: str = ""
    unseen: bool = False  # A warning that says only that something has yet to be seen to work.


class Fired(Diagnosis):
    """Whether a host has been seen to run the hooks."""

    host: str
    last_fired: str | None
    client_version: str | None


def ok(check: str, detail: str) -> Diagnosis:
    return Diagnosis(check=check, level="ok", detail=detail)


def warning(check: str, detail: str, fix: str) -> Diagnosis:
    return Diagnosis(check=check, level="warning", detail=detail, fix=fix)


def unseen(check: str, detail: str, fix: str = "") -> Diagnosis:
    return Diagnosis(check=check, level="warning", detail=detail, fix=fix, unseen=True)


def fault(check: str, detail: str, fix: str) -> Diagnosis:
    return Diagnosis(check=check, level="fault", detail=detail, fix=fix)
