#!/bin/sh
# Installs the pinned agent programs, unless they are there already, and prints the folder that holds them.
set -eu
packages="@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 opencode-ai@1.19.5 @google/gemini-cli@0.72.0"
folder=${AITBOARD_AGENTS_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/aitboard-agents}

if [ "$(cat "$folder/installed" 2>/dev/null)" != "$packages" ]; then
    command -v npm >/dev/null || { echo "The real-agent tests need Node 20 and npm." >&2; exit 1; }
    case $(uname -m) in x86_64) cpu=x64 ;; *) cpu=arm64 ;; esac
    mkdir -p "$folder/bin"
    # No script of theirs runs outside the namespace, so the links that those scripts would make are made here.
    npm install --prefix "$folder" --ignore-scripts --no-audit --no-fund --no-package-lock --save-exact $packages >&2
    ln -sf "../node_modules/@anthropic-ai/claude-code-linux-$cpu/claude" "$folder/bin/claude"
    ln -sf ../node_modules/@openai/codex/bin/codex.js "$folder/bin/codex"
    ln -sf "../node_modules/opencode-linux-$cpu/bin/opencode" "$folder/bin/opencode"
    ln -sf ../node_modules/@google/gemini-cli/bundle/gemini.js "$folder/bin/gemini"
    echo "$packages" > "$folder/installed"
fi
echo "$folder"
