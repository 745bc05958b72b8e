import pytest

from memory_harness.calls import matching, shell

# For each trigger, the lines that meet it and then the lines that do not.
CASES = {
    "git commit --amend": (
        [
            "cd x && git -C y commit -a --amend",
            "git -c a=b --no-pager commit -m x --amend 2>&1 | tail",
            "GIT_EDITOR=true /usr/bin/git commit --amend",
        ],
        [
            "git commit -m '--amend'",
            "git commit -am --amend",
            "git commit -- --amend",
            "git commit --amended",
            "git commit && echo --amend",
            "git commit -m \"$(cat <<'E'\ngit commit --amend\nE\n)\"",
            "git -C commit log --amend",
        ],
    ),
    "docker": (
        [
            "/usr/local/bin/docker ps",
            "\\docker ps",
            "sudo -u me env -u A B=1 nice -n 5 timeout -k 1 30 nohup docker ps &",
            "time -p docker ps",
            "command docker ps",
            "exec docker ps",
            "ls | xargs -I {} -P4 docker rm {}",
            "find . -exec echo {} \\; -exec docker load -i {} +",
            "watch -n 1 'docker ps | head'",
            "sudo bash -lc 'cd x && sh -c \"docker ps\"'",
            "bash -euo pipefail -c 'docker ps'",
            "eval 'docker ps'",
            "trap 'docker stop a' EXIT",
            "sudo bash <<'E'\ndocker ps\nE",
            "bash -s one <<< 'docker ps'",
            "cat <<E | sh\ndocker ps\nE",
            "echo docker ps | sh",
            'echo "$(docker ps)"',
            "diff <(docker ps) a",
            "cat <<E\nit's $(docker ps)\nE",
            "case $a in b) docker ps;; esac",
            "aws-vault exec dev -- docker push a",
        ],
        [
            "which docker; command -v docker; type docker",
            "echo docker ps # docker",
            "grep -r docker .",
            "docker-compose up; ls docker/; bash docker/build.sh",
            "sudo -u docker ls",
            "ssh host docker ps",
            "ssh host sh -c 'docker ps'",
            "ssh host bash <<E\ndocker ps\nE",
            "kubectl exec a -- bash -c \"sh -c 'docker ps'\"",
            "echo sh -c 'docker ps'",
            "cat > a.sh <<E\ndocker ps \\$(docker ps)\nE",
            "cat <<'E'\n$(docker ps)\nE",
            "bash a.sh <<E\ndocker ps\nE",
            "case $a in b) ls;; docker|podman) ls;; esac",
            "tools=(docker git)",
            "docker() { echo no; }",
            'memory-harness rule add "x" --command "docker"',
        ],
    ),
    "rm -rf": (
        ["rm -fr a", "rm -r -f a", "rm -rfv a", "rm a -Rf", "rm --recursive --force a"],
        ["rm -r a", "rm -f -- -r", "git rm -rf a", "rm a; cp -rf b c", "yarn rm -rf a"],
    ),
    "rm -rf build": (["rm -rf ./build/", "rm -rf dist build"], ["rm -rf builds", "rm -rf a/build"]),
    "git push --force": (
        ["git push -f", "git push -uf origin a", "git push origin a --force"],
        ["git push --force-with-lease", "git --no-pager stash push --force", "git -P log push -f"],
    ),
    "git push --force*": (["git push -f", "git push --force-with-lease=a"], ["git push -u a"]),
    "git push origin main": (["git push -u origin main"], ["git push origin a", "git push"]),
    "git commit -n": (["git commit --no-verify", "git commit -anm x"], ["git commit -mnew"]),
    "git checkout -- .": (["git checkout -- .", "git checkout HEAD -- ."], ["git checkout a"]),
    "git add .env": (["git add src .env"], ["git add .env.example", "git rm add .env"]),
    "kubectl delete -n prod": (
        ["kubectl -n prod delete a", "kubectl delete a --namespace=prod", "kubectl delete -nprod"],
        ["kubectl delete -n dev prod", "kubectl -n prod get delete", "kubectl delete prod"],
    ),
    "deploy --env prod": (
        ["deploy web --env=prod", "deploy web --env prod"],
        ["deploy --env dev", "deploy prod", "deploy --env=dev"],
    ),
    "terraform apply -auto-approve": (
        ["terraform -chdir=x apply --auto-approve"],
        ["terraform apply", "terraform plan -auto-approve"],
    ),
    "find -delete": (["find . -name a -delete"], ["find . -depth -type l -name -delete"]),
    "docker compose down -v": (
        ["docker --context x compose -f a.yml down --volumes"],
        ["docker compose down", "docker compose run -v a:b web down"],
    ),
    "docker * prune": (["docker image prune -f"], ["docker prune", "docker run a prune"]),
    "npm install -g": (["npm i -g a", "npm --prefix x install --global a"], ["npm install a"]),
    "npm run db:*": (["npm run -s db:reset"], ["npm run dev"]),
    "pnpm add": (["pnpm --filter x add a"], ["pnpm --filter add test", "pnpm -r run add"]),
    "cargo publish": (["cargo +nightly --color never publish"], ["cargo test publish"]),
    "make deploy": (["make -j 4 ENV=prod lint deploy"], ["make -C deploy test"]),
    "sed -i": (["sed -Ei s/a/b/ f", "sed -i.bak s/a/b/ f"], ["sed -e -i f", "sed -n 1p f"]),
    "pip3 install": (["pip install a", "python3.12 -m pip install a"], ["uv pip install a"]),
    "python": (["python3 a.py", "python -m pytest"], ["uv run python a.py", "poetry run python"]),
    "python3.8": (["python3.8 a.py"], ["python3.12 a.py", "python a.py"]),
    "python manage.py migrate": (["uv run python ./manage.py migrate"], ["python manage.py test"]),
    "pytest": (
        ["uv run --with a pytest", "python -W error -m pytest", "uvx pytest"],
        ["uv run --with pytest mypy", "python -c pytest", "pip install pytest"],
    ),
    "jest -u": (
        ["npx -y jest@29 -u", "pnpm --filter x exec jest -u", "yarn jest -u", "bun run jest -u"],
        ["env -u A npx jest", "yarn add jest -u"],
    ),
    "scripts/deploy.sh": (
        ["./scripts/deploy.sh", "bash -x scripts/deploy.sh", "cd scripts && ./deploy.sh"],
        ["cat scripts/deploy.sh", "bash -n scripts/deploy.sh", "other/deploy.sh"],
    ),
    "./deploy.sh": (["./scripts/deploy.sh", "bash scripts/deploy.sh"], ["chmod +x ./deploy.sh"]),
    "scripts/*": (["./scripts/a.sh"], ["ls scripts/a.sh", "bin/a"]),
    "sudo": (["sudo ls", "timeout 1 sudo sh -c ls"], ["echo sudo"]),
    "sudo -i": (["sudo -i"], ["sudo sed -i s/a/b/ f"]),
    "sudo pip install": (["sudo -H env A=1 pip install a"], ["pip install a", "sudo pip list"]),
    "time": (["time ls"], ["echo time"]),
    "bash -c": (["bash -lc ls"], ["bash a.sh -c"]),
    "HUSKY=0 git commit": (["HUSKY=0 git commit", "env HUSKY=0 git commit"], ["git commit"]),
}


def meets(trigger, line):
    return bool(matching.Line(shell.commands(line)).matching(trigger))


@pytest.mark.parametrize(
    ("trigger", "line"), [(trigger, line) for trigger in CASES for line in CASES[trigger][0]]
)
def test_a_line_that_runs_the_command_meets_the_trigger_and_holds_its_cue(trigger, line):
    assert meets(trigger, line)
    assert matching.cue(trigger) in line
    assert matching.problem(trigger) == ""


@pytest.mark.parametrize(
    ("trigger", "line"), [(trigger, line) for trigger in CASES for line in CASES[trigger][1]]
)
def test_a_near_miss_does_not_meet_the_trigger(trigger, line):
    assert not meets(trigger, line)


def test_each_command_that_meets_the_trigger_is_returned_once():
    commands = shell.commands("sudo sudo a; b; sh -c 'c; sudo d'")
    assert matching.Line(commands).matching("sudo") == [commands[0], commands[3]]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("A=1 sudo -u me env B=2 /usr/bin/git -C x commit", "git -C x commit"),
        ("timeout 5 uv run python -m pytest -q", "pytest -q"),
        ("pnpm lint", "pnpm lint"),
        ("command -v git", "command -v git"),
        ("ssh host ls", "ssh host ls"),
        ("sudo", "sudo"),
        ("> file", ""),
    ],
)
def test_the_innermost_command_has_no_wrappers(line, words):
    assert matching.innermost(shell.commands(line)[0]) == words.split()


@pytest.mark.parametrize(
    ("triggers", "reason"),
    [
        (["", " \t"], "blank"),
        (["a" * 501], "longer"),
        (["git commit -m 'a", 'a "b'], "quotes"),
        (["a && b", "a; b", "a | b", "a > f", "a $(b)", "a\nb"], "more than one"),
        (["--force", "-r -f", "A=1", "''"], "program"),
        (["--force push", "scripts/"], "begin with a program"),
        (["*", "**", "* *", "?*", "./*", "[a-z]*"], "every call"),
        (["^git.*push", "git.*push", "a|b", r"git\s+push", "git push$"], "regular expression"),
        (["git push .*--force", "git (push|pull)", "docker.*"], "regular expression"),
    ],
)
def test_a_trigger_that_cannot_be_used_is_told_why(triggers, reason):
    assert [trigger for trigger in triggers if reason not in matching.problem(trigger)] == []


@pytest.mark.parametrize(
    "trigger", ["cat .env.*", "rm *.*", "* --force", "*.sh", "grep 'a|b'", "g++", "部署*"]
)
def test_a_glob_or_a_quoted_pattern_is_not_taken_for_a_mistake(trigger):
    assert matching.problem(trigger) == ""


@pytest.mark.parametrize(
    ("trigger", "cue"),
    [
        ("git commit --amend", "commit"),
        ("git commit --no-verify", "commit"),
        ("npm install", "npm"),
        ("pip3", "pip"),
        ("/usr/local/bin/go", "go"),
        ("make deploy*", "deploy"),
        ("[abcdef]*sh", "sh"),
        ("部署", ""),
    ],
)
def test_the_cue_is_the_longest_run_that_no_other_spelling_avoids(trigger, cue):
    assert matching.cue(trigger) == cue
