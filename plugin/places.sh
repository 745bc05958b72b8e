# Sourced by the plugin's scripts. The agent's shell lacks the client's plugin variables, so all
# that it needs is in the data folder.
data=$HOME/.local/share/memory-harness
state=$data/plugin
# These two go when the plugin is uninstalled.
notice=${CLAUDE_PLUGIN_DATA-}/notice # What `setup` has left for the user.
failed=${CLAUDE_PLUGIN_DATA-}/failed # It is there from a failed set-up to the next that succeeds.

# Sets $python and $packages to what the hook executables run. Every hook asks, so it starts nothing.
is_ready() {
    python='' packages=''
    [ -f "$data/hooks/run.sh" ] || return
    while IFS= read -r line; do
        case $line in
            python=*) eval "$line" ;;
            packages=*) eval "$line"; break ;;
        esac
    done <"$data/hooks/run.sh"
    [ -x "$python" ] && [ -f "$packages/memory_harness/hook.py" ]
}

is_being_set_up() {
    holder=$(readlink "$state/lock") && kill -0 "$holder" 2>/dev/null
}

begin_setup() {
    # With no pipe of the client's left open, the client does not wait for it.
    nohup sh "$CLAUDE_PLUGIN_ROOT/plugin/setup" </dev/null >/dev/null 2>&1 &
}

# A number that changes with the contents of the paths after $1, which are within that folder.
fingerprint() (
    cd "$1" && shift || exit
    find "$@" -name __pycache__ -prune -o -name shipped -prune -o -type f -exec cksum {} + |
        LC_ALL=C sort | cksum | cut -d ' ' -f 1
)

# One for each state of the code, as neither a version number nor the plugin's folder need change.
own_venv() {
    code=$(fingerprint "$CLAUDE_PLUGIN_ROOT" memory_harness hooks config pyproject.toml)
    echo "$CLAUDE_PLUGIN_DATA/venv-$code"
}

# After is_ready. Each of a user's configuration folders may have the plugin, and they share a copy.
runs_plugins_copy() {
    case $python in "$CLAUDE_PLUGIN_DATA"/* | */plugins/data/memory-harness-*) ;; *) return 1 ;; esac
}

is_outdated() {
    wanted=$(own_venv)
    case $python in */"${wanted##*/}"/bin/*) return 1 ;; esac
}

# The reply of a hook that has these words for the user.
say() {
    words=$(printf %s "$*" | LC_ALL=C tr -d '\000-\037' | LC_ALL=C sed 's/["\]/\\&/g')
    printf '{"systemMessage":"Memory Harness %s"}\n' "$words"
}
