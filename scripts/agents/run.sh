#!/usr/bin/env bash
# Runs the real Codex, Claude Code and OpenCode through `toolsift launch`, on a real llama.cpp and Ollama, on Linux x64.
# The agents run in a network namespace that has only loopback. Arguments go to Vitest, as in `-t Codex`.
# The first run installs about 900 MB into build/agents, or into $TOOLSIFT_AGENTS.
set -euo pipefail
cd "$(dirname "$0")/../.."

export TOOLSIFT_AGENTS=${TOOLSIFT_AGENTS:-$PWD/build/agents}
if [[ ! -d $TOOLSIFT_AGENTS/node_modules/opencode-linux-x64 ]]; then
  npm install --prefix "$TOOLSIFT_AGENTS" --ignore-scripts \
    @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 opencode-linux-x64@1.19.6
fi
bash test/live/install.sh
[[ -f dist/cli.js ]] || npm run build

# Each test starts a server. They all end with the PID namespace, and their files go with this folder.
TMPDIR=$(mktemp -d)
export TMPDIR
trap 'rm -rf "$TMPDIR"' EXIT
isolate=(unshare --net --pid --fork --kill-child --mount-proc)
((EUID == 0)) || isolate+=(--map-root-user)
"${isolate[@]}" bash -c 'ip link set lo up && exec npx vitest run --config scripts/agents/vitest.config.ts "$@"' - "$@"
