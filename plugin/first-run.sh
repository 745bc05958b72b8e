# Sourced by `hook` when it has no executable to run. It gets one if it can, or tells the user.

# The seconds to wait for a build. The hooks of a start are given 120.
longest_wait=90

# install.sh, pipx and uv each leave a command beside its Python, but no executables yet.
use_installed_package() {
    search=$PATH:$HOME/.local/bin:$data/venv/bin:
    while [ -n "$search" ]; do
        command=${search%%:*}/memory-harness search=${search#*:}
        case $command in /*) [ -x "$command" ] || continue ;; *) continue ;; esac
        command=$(readlink -f "$command" || echo "$command")
        # This fails for the stranger of the same name on PyPI, and for a broken installation.
        "${command%/*}/python3" -I -c 'import memory_harness.cli.main
from memory_harness.hosts import executables
executables.place()' && return
    done
    return 1
}

has_memory() (
    cd -P "${CLAUDE_PROJECT_DIR:-.}" || exit
    folder=$PWD
    until [ -d "$folder/.agent-memory" ]; do
        [ -n "$folder" ] && [ ! -e "$folder/.git" ] || exit
        folder=${folder%/*}
    done
)

# The hooks need libraries to read a project's settings. Where there is no memory they have nothing
# to do, and a set-up that has failed before would hold up every session.
wait_if_worthwhile() {
    has_memory || return
    waited=0
    until can_run || [ -e "$failed" ] || [ $((waited += 1)) -gt $longest_wait ]; do sleep 1; done
}

tell_why_off() {
    tell || say 'is setting itself up in the background. Until it says that it is ready,' \
        'the agent has no memory and no gates.'
}

case $hook in session-start | journal | prompt) ;; *) return ;; esac
use_installed_package </dev/null >/dev/null 2>&1 && return
if [ ! -w "$state" ]; then # No set-up could begin, so there is none to wait for.
    [ "$hook" != session-start ] ||
        say "cannot write to $state, so the agent has no memory and no gates." \
            'Make that folder writable, and start a new session.'
    return
fi
case $hook in
    session-start)
        begin_setup
        wait_if_worthwhile
        can_run || tell_why_off
        ;;
    journal) wait_if_worthwhile ;;
    prompt) # A plugin that is loaded in mid-session sees no start.
        { [ -e "$failed" ] || is_being_set_up; } && return
        begin_setup
        tell_why_off
        ;;
esac
