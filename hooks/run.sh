# Sourced by each hook with $event set and the host's name in $1. Always exits 0: to a host,
# any other status can mean "block". `memory-harness install` fills in the next two lines.
python=
packages=

[ "${MEMORY_HARNESS-}" = off ] && exit 0

if [ -x "$python" ] && [ -f "$packages/memory_harness/hook.py" ]; then
    # -I keeps the project's own modules out; -S skips the cost of site-packages. Payloads
    # name files in UTF-8 whatever the locale is.
    "$python" -I -S -X utf8 -c 'import sys
sys.path.append(sys.argv[1])
from memory_harness.hook import main
main()' "$packages" "$event" "${1:-claude}" "$PPID" 2>/dev/null && exit 0
fi

# Uninstalling the plugin deletes its Python, and whoever did that wants to hear no more there.
case ${1:-claude}:$python in claude:*/plugins/data/*) exit 0 ;; esac
[ "$event" = session-start ] &&
    echo '{"systemMessage":"Memory Harness cannot start: its Python or its package has gone. Run install.sh or `memory-harness install` again."}'
exit 0
