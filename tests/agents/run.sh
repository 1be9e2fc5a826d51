#!/bin/sh
# Runs the tests of the real agent programs with no network but loopback, and none of the caller's environment.
# Arguments go to pytest.
set -eu
cd "$(dirname "$0")/../.."
PATH=$PATH:/usr/sbin:/sbin

# The process namespace ends whatever a program leaves running.
isolate="unshare --user --map-root-user --net --pid --fork --kill-child --mount-proc"
if ! cause=$($isolate ip link set lo up 2>&1); then
    echo "The real agent programs are not run, since no network namespace can be made here: $cause" >&2
    echo "That takes Linux with user namespaces, unshare (util-linux) and ip (iproute2)." >&2
    exit 1
fi

folder=$(sh tests/agents/install.sh)
# Codex refuses a home in the system's temporary folder, and its sandbox would let it write to a project there.
scratch=$(mktemp -d "$folder/run.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/tools"
for tool in node git tmux; do ln -s "$(command -v $tool)" "$scratch/tools/$tool"; done

$isolate sh -c 'ip link set lo up && "$@"' sh \
    env -i PATH="$scratch/tools:/usr/bin:/bin" LANG=C.UTF-8 HOME="$scratch" REAL_AGENTS="$folder/bin" \
    .venv/bin/python -m pytest -p no:cacheprovider --basetemp "$scratch/tests" tests/agents "$@"
