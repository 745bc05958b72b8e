#!/bin/sh
# Installs Memory Harness for the current user, then wires PROJECT, or runs the demo without one.
# All of it is one function, so that a download cut short runs nothing.

main() {
    set -eu
    usage='usage: install.sh [PROJECT] [--host claude|codex|gemini|pi|qwen|copilot|opencode] [--scope project|local|user] [--private] [--semantic] [--mcp]'
    project='' host=claude scope='' extra='' private='' into=''
    while [ $# -gt 0 ]; do
        case $1 in
            -h | --help) echo "$usage"; exit 0 ;;
            --host) host=${2:?$usage}; shift ;;
            --scope) scope=${2:?$usage}; shift ;;
            --private) private=$1 ;;
            --only-into) into=${2:?$usage}; shift ;; # For the plugin: no command, project or demo.
            --semantic | --mcp) extra=${extra:+$extra,}${1#--} ;;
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

    extra=${extra:+[$extra]}
    source=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
    venv=${into:-$HOME/.local/share/memory-harness/venv}
    echo "Installing into $venv"
    install_package || fail "the package could not be installed; the cause is above."
    if [ -n "$into" ]; then
        exec "$venv/bin/python" -I -c 'from memory_harness.hosts import executables; executables.place()'
    fi
    link_command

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
    # Most other hosts cannot pass until their user has trusted the folder, which no installer should do.
    "$venv/bin/memory-harness" doctor || [ "$host" != claude ]
}

mention_other_hosts() {
    for other in claude codex gemini pi qwen copilot opencode; do
        if [ "$other" != "$host" ] && { command -v "$other" >/dev/null || [ -d "$HOME/.$other" ]; }; then
            echo "Also found $other. To give it the same memory: memory-harness install --host $other"
        fi
    done
}

fail() {
    echo "install.sh: $1" >&2
    exit 1
}

find_python() {
    for candidate in python3 python3.14 python3.13 python3.12 python3.11 python; do
        # Debian's Python lacks ensurepip until python3-venv is installed.
        "$candidate" -I -c 'import sys, ensurepip; sys.exit(sys.version_info < (3, 11))' 2>/dev/null &&
            echo "$candidate" && return
    done
    return 1
}

install_package() {
    if "$venv/bin/python" -I -m pip --version >/dev/null 2>&1; then
        :
    elif python=$(find_python); then
        "$python" -I -m venv --clear "$venv" || return
    elif command -v uv >/dev/null; then
        "$venv/bin/python" -I -c '' 2>/dev/null || { rm -rf "$venv" && uv venv --quiet --python '>=3.11' "$venv"; } || return
        uv pip install --quiet --compile-bytecode --python "$venv/bin/python" \
            --reinstall-package agent-memory-harness "$source$extra"
        return
    else
        fail "needs Python 3.11 or newer with its venv module (Debian: python3-venv), or uv."
    fi
    "$venv/bin/python" -I -m pip install --quiet --disable-pip-version-check "$source$extra"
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
