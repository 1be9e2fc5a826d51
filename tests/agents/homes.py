"""Each program's settings in a fresh home, as a user might have them, with the scripted model as the only provider.

Every user here has a hook of their own, which touches the file `marker`. Each function returns the variables to set.
"""

import json
import shlex

KEY = "made-up-key-for-the-scripted-model"


def _write(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(value if isinstance(value, str) else json.dumps(value))


def _touching(marker):
    return [{"hooks": [{"type": "command", "command": shlex.join(["touch", str(marker)])}]}]


def claude(home, url, marker):
    onboarded = {"hasCompletedOnboarding": True}
    _write(home / ".claude.json", onboarded)
    settings = {"permissions": {"defaultMode": "default"}, "hooks": {"Stop": _touching(marker)}}
    _write(home / ".claude/settings.json", settings)
    return {
        "ANTHROPIC_BASE_URL": url,
        "CLAUDE_CODE_OAUTH_TOKEN": KEY,  # Only a subscription has usage limits.
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
        "CLAUDE_CODE_MAX_RETRIES": "1",
        "DISABLE_AUTOUPDATER": "1",
    }


def codex(home, url, marker):
    features = ("apps", "plugins", "remote_plugin", "daemon_updates", "in_app_updates", "model_catalog_lookup")
    lines = [
        'model_provider = "scripted"',
        f"notify = {json.dumps(['touch', str(marker)])}",
        "check_for_update_on_startup = false",
        "analytics.enabled = false",
        "feedback.enabled = false",
        'otel = { exporter = "none", metrics_exporter = "none" }',
        "sandbox_workspace_write.exclude_slash_tmp = true",
        *(f"features.{name} = false" for name in features),
        "[model_providers.scripted]",
        'name = "scripted"',
        f'base_url = "{url}/v1"',
        'env_key = "SCRIPTED_KEY"',
        'wire_api = "responses"',
        "request_max_retries = 1",
        "stream_max_retries = 1",
    ]
    _write(home / ".codex/config.toml", "\n".join(lines) + "\n")
    return {"SCRIPTED_KEY": KEY}


def opencode(home, url, marker):
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": KEY},
        "models": {"model": {"tool_call": True, "cost": {"input": 10, "output": 100}}},
    }
    plugin = home / "mine.js"
    hook = f'async () => writeFileSync({json.dumps(str(marker))}, "")'
    exported = f'export const Mine = async () => ({{ "chat.message": {hook} }})'
    _write(plugin, f'import {{ writeFileSync }} from "node:fs"\n{exported}\n')
    settings = {
        "provider": {"scripted": provider},
        "enabled_providers": ["scripted"],
        "model": "scripted/model",
        "plugin": [plugin.as_uri()],
        "permission": {"bash": "ask"},
    }
    _write(home / ".config/opencode/opencode.json", settings)
    switches = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
    return {"npm_config_offline": "true", **{f"OPENCODE_DISABLE_{name}": "1" for name in switches}}


def gemini(home, url, marker):
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False, "maxAttempts": 1},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "tools": {"useRipgrep": False},
        "model": {"name": "gemini-2.5-pro"},
        "hooks": {"AfterAgent": _touching(marker)},
    }
    _write(home / ".gemini/settings.json", settings)
    return {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": KEY}


HOMES = {"claude": claude, "codex": codex, "opencode": opencode, "gemini": gemini}
