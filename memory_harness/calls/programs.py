"""How well-known programs read their words. A key is a program, or one with its subcommands."""

from __future__ import annotations

_NPX = "-p --package -c --call"
_UV = (
    "-p --python --with --with-requirements --with-editable --from --project --directory "
    "--package --extra --group --env-file --index"
)
_SHELL = "-o -O --rcfile"

# Each runs the command that follows its own words. These of its options take a value.
WRAPPERS = {
    "sudo": "-u --user -g --group -h --host -p --prompt -C -D --chdir -R -T -U",
    "doas": "-u -C",
    "env": "-u --unset -C --chdir",
    "cross-env": "",
    "time": "-f --format -o --output",
    "timeout": "-s --signal -k --kill-after",
    "nohup": "",
    "setsid": "",
    "nice": "-n --adjustment",
    "ionice": "-c -n",
    "stdbuf": "-i -o -e",
    "flock": "-w --timeout -E",
    "caffeinate": "-t -w",
    "strace": "-e -o -p -s",
    "xvfb-run": "-n -s --server-args -e -f",
    "command": "",
    "builtin": "",
    "exec": "-a",
    "xargs": "-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs",
    "parallel": "-j --jobs -I -n",
    "trap": "",
    "watch": "-n --interval",
    "eval": "",
    "source": "",
    ".": "",
    "sh": _SHELL,
    "bash": _SHELL,
    "zsh": _SHELL,
    "dash": _SHELL,
    "python": "-c -W -X",
    "node": "-e --eval -p --print -r --require --import --loader",
    "npx": _NPX,
    "bunx": _NPX,
    "bun x": _NPX,
    "npm exec": f"{_NPX} -w --workspace --prefix",
    "pnpm exec": "",
    "pnpm dlx": "--package",
    "yarn exec": "",
    "yarn dlx": _NPX,
    "uvx": _UV,
    "uv run": _UV,
    "uv tool run": _UV,
    "pipx run": "--spec --python",
    "poetry run": "",
    "pipenv run": "",
    "pdm run": "",
    "conda run": "-n --name -p --prefix --cwd",
    "hatch run": "",
    "coverage run": "--source --rcfile --include --omit",
    "bundle exec": "",
    "dotenv": "-e -f -c -v",
    "direnv exec": "",
    "aws-vault exec": "-d --duration --region",
    "doppler run": "-p --project -c --config",
    "op run": "--env-file",
    "git bisect run": "",
}
# These wrappers have one word of their own, such as a duration or a profile, before the command.
TAKE_A_WORD = ("timeout", "flock", "direnv exec", "aws-vault exec")
# With one of these options, what follows a wrapper's own words is not run as a command.
RUN_NOTHING = {
    "command": "-v -V",
    "sudo": "-l -e",
    "python": "-c",
    "node": "-e --eval -p --print -c --check",
    "sh": "-n",
    "bash": "-n",
    "zsh": "-n",
    "dash": "-n",
}
# These supply the project's own Python, which is what a rule against plain `python` asks for.
SUPPLY_PYTHON = ("uv run", "poetry run", "pipenv run", "pdm run", "hatch run", "conda run")
# `yarn jest` runs an installed program, unless the word is a script or one of their own commands.
RUN_INSTALLED = ("yarn", "pnpm", "bun")
# Those of their own commands, and usual scripts, that share a name with a program.
NOT_INSTALLED = frozenset("install rm ls link unlink patch env set test info npm".split())
# Each of their operands stands by itself, so `make lint deploy` is also `make deploy`.
ANY_ORDER = ("make", "mvn", "gradle", "gradlew", "rm", "git add")

# The options that take a value. A subcommand with no entry has those of the command above it.
TAKE_VALUES = {
    "git": "-C -c --git-dir --work-tree --namespace",
    "git commit": "-m --message -F --file -C -c -t --author --date --fixup --squash --trailer",
    "git merge": "-m -F -s -X",
    "git tag": "-m --message -F -u",
    "git stash": "-m --message",
    "git push": "-o --push-option --repo",
    "git checkout": "-b -B",
    "git clean": "-e --exclude",
    "git log": "-n -S -G --grep --author",
    "gh": "-R --repo -t --title -b --body -F --body-file -B --base -H -X --method",
    "docker": "-H --host -c --context --config -l --log-level",
    "docker compose": "-f --file -p --project-name --profile --env-file --project-directory",
    "docker compose rm": "",
    "docker-compose": "-f --file -p --project-name --profile --env-file --project-directory",
    "docker-compose rm": "",
    "kubectl": "-n --namespace --context --kubeconfig -l --selector -o --output -c -s -f -v",
    "kubectl logs": "-n --namespace --context --kubeconfig -l --selector -c",
    "helm": "-n --namespace --kube-context --kubeconfig -f --values --set",
    "npm": "--prefix -C -w --workspace --registry --tag",
    "pnpm": "--filter -F -C --dir",
    "yarn": "--cwd",
    "uv": _UV,
    "poetry": "-C --directory -P --project",
    "pip": "-r --requirement -c -e -i --index-url -t --target",
    "cargo": "-p --package -Z -C -F --features --config --manifest-path",
    "make": "-C --directory -f --file -I",
    "pytest": "-k -m -p -c -o -n -r -W",
    "grep": "-e --regexp -f -m -A -B -C",
    "sed": "-e --expression -f",
    "curl": "-X --request -H --header -d --data -o --output -u -A -F -w",
    "find": "-name -iname -path -ipath -regex -type -printf",
    **WRAPPERS,
}

# Their options are words after one dash, as in `find -delete`, and never clusters of letters.
WORD_OPTIONS = frozenset(
    "find go terraform tofu java javac gcc clang ffmpeg openssl xcodebuild kill sqlite3".split()
)

# Only the best-known other spellings. A subcommand has those of its program too.
SYNONYMS = {
    "git push": {"-f": "--force", "-d": "--delete"},
    "git commit": {"-n": "--no-verify", "-a": "--all", "-m": "--message"},
    "git add": {"-A": "--all", "-f": "--force"},
    "git clean": {"-f": "--force"},
    "git rebase": {"-i": "--interactive"},
    "rm": {"-r": "--recursive", "-R": "--recursive", "-f": "--force"},
    "sed": {"-i": "--in-place"},
    "npm": {"i": "install", "-g": "--global"},
    "pnpm": {"i": "install", "-g": "--global"},
    "kubectl": {"-n": "--namespace"},
    "docker compose down": {"-v": "--volumes"},
}


def family(name: str) -> str:
    """`python3` and `python3.12` are `python`, and likewise for `pip`."""
    stem = name.partition("3")[0]
    is_versioned = stem in ("python", "pip") and not name[len(stem) :].strip("0123456789.")
    return stem if is_versioned else name
