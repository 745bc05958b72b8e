#!/bin/sh
# Installs Memory Harness for the current user, then wires PROJECT, or runs the demo without one.
# All of it is one function, so that a download cut short runs nothing.

main() {
    set -eu
    usage='usage: install.sh [PROJECT] [--host claude|codex|gemini|pi|qwen|copilot|opencode] [--scope project|local|user] [--private] [--semantic] [--mcp] [--python PROGRAM]'
    project='' host=claude scope='' extras='' private='' into='' chosen_python='' missing=''
    while [ $# -gt 0 ]; do
        case $1 in
            -h | --help) echo "$usage"; exit 0 ;;
            --host) host=${2:?$usage}; shift ;;
            --scope) scope=${2:?$usage}; shift ;;
            --private) private=$1 ;;
            --only-into) into=${2:?$usage}; shift ;; # For the plugin: no command, project or demo.
            --semantic | --mcp) extras="$extras $1" ;;
            --python) chosen_python=${2:?$usage}; shift ;;
            --python=*) chosen_python=${1#*=} ;;
            --host=*) host=${1#*=} ;;
            --scope=*) scope=${1#*=} ;;
            -*) fail "unknown option $1. $usage" ;;
            *) [ -z "$project" ] || fail "give one project at a time. $usage"; project=$1 ;;
        esac
        shift
    done
    case $(uname -s) in
        MINGW* | MSYS*) fail "Memory Harness needs WSL on Windows. Run 'wsl --install', then run this inside WSL." ;;
    esac
    case $host in claude | codex | gemini | pi | qwen | copilot | opencode) ;; *) fail "unknown host $host. $usage" ;; esac
    [ -z "$project" ] || [ -d "$project" ] || fail "$project is not a folder. Give the path of your project."
    command -v git >/dev/null || fail "git was not found. Install it and run this again."

    source=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
    venv=${into:-$HOME/.local/share/memory-harness/venv}
    echo "Installing into $venv"
    { make_venv && install_package "$source"; } || fail "the package could not be installed; the cause is above."
    # Each on its own: a library may have no build for this Python or this machine.
    for extra in $extras; do
        install_package "${source}[${extra#--}]" || missing="$missing $extra"
    done
    # The hooks record the package's folder, which another Python changes. A copy that cannot start
    # must not take the place of one that can.
    "$venv/bin/python" -I -c 'import memory_harness.cli.main, memory_harness.dispatch.respond
from memory_harness.hosts import executables
executables.place()'
    [ -z "$into" ] || return 0
    link_command
    trap name_missing_extras EXIT

    if [ -z "$project" ]; then
        "$venv/bin/memory-harness" demo
        echo "To use it in a project: $0 PATH/TO/PROJECT"
        return
    fi
    CDPATH='' cd -- "$project"
    # Outside user scope, `install` makes the memory files by itself.
    [ "$scope$private" != user ] || "$venv/bin/memory-harness" init --host "$host"
    "$venv/bin/memory-harness" install --host "$host" ${scope:+--scope "$scope"} $private
    mention_other_hosts
    echo
    # Codex cannot pass until its user has approved the hooks, which no installer should do.
    "$venv/bin/memory-harness" doctor || [ "$host" = codex ]
}

mention_other_hosts() {
    for other in claude codex gemini pi qwen copilot opencode; do
        if [ "$other" != "$host" ] && { command -v "$other" >/dev/null || [ -d "$HOME/.$other" ]; }; then
            echo "Also found $other. If it lacks the hooks, add them with: memory-harness install --host $other"
        fi
    done
}

fail() {
    echo "install.sh: $1" >&2
    exit 1
}

# It comes last, so that it is not lost among the other output. --python begins anew, so the
# command has every extra.
name_missing_extras() {
    [ -z "$missing" ] || fail "Memory Harness is installed, but without$missing, which could not be installed for $("$venv/bin/python" -V) on $(uname -sm). The installer's reason is above. If a library has no build for this Python, name an older one, as in: $0$extras --python python3.13"
}

is_usable() {
    # Debian's Python lacks ensurepip until python3-venv is installed.
    "$1" -I -c 'import sys, ensurepip; sys.exit(sys.version_info < (3, 11))' 2>/dev/null
}

find_python() {
    for candidate in python3 python3.15 python3.14 python3.13 python3.12 python3.11 python; do
        is_usable "$candidate" && echo "$candidate" && return
    done
    return 1
}

has_pip() {
    "$venv/bin/python" -I -m pip --version >/dev/null 2>&1
}

make_venv() {
    if [ -n "$chosen_python" ]; then
        is_usable "$chosen_python" || fail "$chosen_python is not a Python 3.11 or newer with its venv module. Give --python one that is."
        "$chosen_python" -I -m venv --clear "$venv"
    elif has_pip; then
        :
    elif python=$(find_python); then
        "$python" -I -m venv --clear "$venv"
    elif command -v uv >/dev/null; then
        "$venv/bin/python" -I -c '' 2>/dev/null || { rm -rf "$venv" && uv venv --quiet --python '>=3.11' "$venv"; }
    else
        fail "needs Python 3.11 or newer with its venv module (Debian: python3-venv), or uv."
    fi
}

install_package() {
    if has_pip; then
        "$venv/bin/python" -I -m pip install --quiet --disable-pip-version-check "$1"
    else
        uv pip install --quiet --compile-bytecode --python "$venv/bin/python" \
            --reinstall-package agent-memory-harness "$1"
    fi
}

link_command() {
    link=$HOME/.local/bin/memory-harness
    if [ -e "$link" ] && [ "$(readlink "$link")" != "$venv/bin/memory-harness" ]; then
        echo "Left $link as it is. This installation is $venv/bin/memory-harness"
        return
    fi
    mkdir -p "$HOME/.local/bin"
    ln -sf "$venv/bin/memory-harness" "$link"
    case :$PATH: in
        *":$HOME/.local/bin:"*) ;;
        *) echo "To run memory-harness yourself, add $HOME/.local/bin to your PATH. The hooks do not need it." ;;
    esac
}

main "$@"
