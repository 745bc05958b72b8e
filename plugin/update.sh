# Sourced by `hook` as a session begins, for when the hooks run older code than the plugin has.
# Not after a compaction: a session from before an update would bring its old code back.

version_in() {
    sed -n 's/^__version__ = "\(.*\)"/\1/p' "$1/memory_harness/__init__.py"
}

# Between equal version numbers, whichever was fetched later is taken to be the newer.
plugin_is_newer() {
    ours=$(version_in "$CLAUDE_PLUGIN_ROOT") theirs=$(version_in "$packages")
    if [ "$ours" = "$theirs" ]; then
        [ "$CLAUDE_PLUGIN_ROOT/plugin/hook" -nt "$packages/memory_harness/hook.py" ]
    else
        highest=$(printf '%s\n' "$ours" "$theirs" | sort -t . -k 1,1n -k 2,2n -k 3,3n | tail -n 1)
        [ "$highest" = "$ours" ]
    fi
}

# Each of these keeps the extras that the user chose.
way_to_update() {
    venv=${python%/bin/*}
    pull='Update the source that you installed it from'
    if [ "$venv" = "$data/venv" ]; then
        echo "Run \`sh \"$CLAUDE_PLUGIN_ROOT/install.sh\"\`"
    elif [ -f "$venv/pipx_metadata.json" ]; then
        echo "$pull and run \`pipx reinstall agent-memory-harness\`"
    elif [ -f "$venv/uv-receipt.toml" ]; then
        echo "$pull and run \`uv tool upgrade --reinstall agent-memory-harness\`"
    else
        echo "Run \`\"$python\" -m pip install \"$CLAUDE_PLUGIN_ROOT\"\`"
    fi
}

# An installation that the user made is never replaced.
tell_once_if_older() {
    offered=$(fingerprint "$CLAUDE_PLUGIN_ROOT" memory_harness)
    [ "$offered" != "$(cat "$CLAUDE_PLUGIN_DATA/offered" 2>/dev/null)" ] || return
    [ "$offered" != "$(fingerprint "$packages" memory_harness)" ] && plugin_is_newer || return
    echo "$offered" >"$CLAUDE_PLUGIN_DATA/offered"
    say 'runs the package that you installed, which is older than the plugin.' \
        "$(way_to_update), then \`memory-harness doctor --fix\` in each project." \
        'Until then, one from before 0.3.0 answers twice where your settings have the hooks too.'
}

is_ready || return 0
if ! runs_plugins_copy; then
    tell_once_if_older
elif is_outdated; then
    begin_setup
fi
