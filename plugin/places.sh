# Sourced by the plugin's scripts. The agent's shell lacks the client's plugin variables, so all
# that they share is in the data folder.
data=$HOME/.local/share/memory-harness
state=$data/plugin

is_ready() {
    python='' packages=''
    eval "$(grep -sE '^(python|packages)=' "$data/hooks/run.sh")"
    [ -x "$python" ] && [ -f "$packages/memory_harness/hook.py" ]
}

# One for each version. From a local marketplace, every version runs in the same folder.
own_venv() {
    set -- $(grep -Hs version "$CLAUDE_PLUGIN_ROOT/.claude-plugin/plugin.json" | cksum)
    echo "$CLAUDE_PLUGIN_DATA/venv-$1"
}

# After is_ready. An installation that the user made is never replaced.
is_outdated() {
    case $python in
        "$(own_venv)"/*) return 1 ;;
        "$CLAUDE_PLUGIN_DATA"/*) return 0 ;;
        *) return 1 ;;
    esac
}

is_being_set_up() {
    holder=$(readlink "$state/lock") && kill -0 "$holder" 2>/dev/null
}
