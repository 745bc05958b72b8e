"""Stand-ins for programs on PATH."""


def put_on_path(box, name, script):
    path = box.folder / "programs" / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    box.env["PATH"] = f"{path.parent}:/usr/bin:/bin"
