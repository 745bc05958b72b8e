"""What one of `doctor`'s checks found."""

from __future__ import annotations

from pydantic import BaseModel

from memory_harness.hosts.condition import Level


class Diagnosis(BaseModel):
    check: str
    level: Level
    detail: str
    fix: str = ""


def ok(check: str, detail: str) -> Diagnosis:
    return Diagnosis(check=check, level="ok", detail=detail)


def warning(check: str, detail: str, fix: str) -> Diagnosis:
    return Diagnosis(check=check, level="warning", detail=detail, fix=fix)


def fault(check: str, detail: str, fix: str) -> Diagnosis:
    return Diagnosis(check=check, level="fault", detail=detail, fix=fix)
