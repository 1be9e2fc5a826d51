// aitboard's plugin for OpenCode. It writes the files that reports.py reads, and calls the edit hook.
// Nothing that fails here may cost the agent anything, so every error is dropped.

import { execFile } from "node:child_process"
import { renameSync, writeFileSync } from "node:fs"

const HOOK_MILLISECONDS = 5000
const SHORT_WAIT_SECONDS = 30
const SHORT_TRIES = 3
const SERVER_START_MILLISECONDS = 60000

export const Aitboard = async ({ directory }) => {
  const { folder, granted, serverName, server, hook } = JSON.parse(process.env.AITBOARD_OPENCODE)
  const subagents = new Set()
  const usage = {}
  const advice = new Map()
  let state = ""
  let reply = ""

  const write = (name, text) => {
    try {
      writeFileSync(`${folder}/${name}.tmp`, text)
      renameSync(`${folder}/${name}.tmp`, `${folder}/${name}`)
    } catch {}
  }

  const callHook = (event) =>
    new Promise((resolve) => {
      if (!hook) return resolve("")
      const child = execFile(hook[0], hook.slice(1), { timeout: HOOK_MILLISECONDS }, (_, output) => resolve(output))
      child.stdin.on("error", () => {})
      child.stdin.end(JSON.stringify({ ...event, cwd: directory }))
    })
      .then((output) => JSON.parse(output).hookSpecificOutput.additionalContext)
      .catch(() => "")

  const report = (next) => {
    state = next
    write("state", next)
    if (next !== "working") callHook({ hook_event_name: next === "idle" ? "Stop" : "Notification" })
  }

  return {
    config: async (config) => {
      if (server) {
        config.mcp = { ...config.mcp, [serverName]: { type: "local", command: server, timeout: SERVER_START_MILLISECONDS } }
      }
      // A rule is one action or a table of patterns, in which the last match wins. The user's are all kept.
      const table = (rule) => (typeof rule === "string" ? { "*": rule } : { ...rule })
      const permission = table(config.permission)
      const outside = table(permission.external_directory)
      for (const path of granted) outside[`${path}/*`] = "allow"
      config.permission = { ...permission, external_directory: outside }
    },

    "chat.message": async ({ sessionID }) => {
      if (subagents.has(sessionID)) return
      reply = ""
      write("prompt.json", JSON.stringify({ session_id: sessionID }))
      report("working")
    },

    "tool.execute.before": async ({ tool, callID }, { args }) => {
      advice.set(callID, await callHook({ hook_event_name: "PreToolUse", tool_name: tool, tool_input: args }))
    },

    "tool.execute.after": async ({ callID }, result) => {
      const text = advice.get(callID)
      advice.delete(callID)
      if (text && Array.isArray(result?.content)) result.content.push({ type: "text", text })
      else if (text && result) result.output += `\n\n${text}`
    },

    event: async ({ event: { type, properties } }) => {
      const { sessionID, info, error } = properties ?? {}
      if (type === "session.created" && info?.parentID) {
        subagents.add(info.id)
      } else if (type === "message.updated" && info?.tokens) {
        usage[info.id] = { tokens: info.tokens, cost: info.cost }
        write("usage.json", JSON.stringify(usage))
      } else if (/^(permission|question)\.asked$/.test(type)) {
        report("asking")
      } else if (/^(permission|question)\.(replied|rejected)$/.test(type)) {
        report("working")
      } else if (subagents.has(sessionID)) {
        return
      } else if (type === "message.part.updated" && properties.part?.type === "text") {
        if (properties.part.messageID in usage && !subagents.has(properties.part.sessionID)) reply = properties.part.text
      } else if (type === "session.error" && error?.name !== "MessageAbortedError") {
        write("failure.json", JSON.stringify({ error: error?.data?.message ?? error?.name }))
        report("failed")
      } else if (type === "session.status" && properties.status?.type === "retry") {
        // It tries again by itself for as long as it takes. The time that is reported lets it have the first try.
        const { message, next, attempt } = properties.status
        const seconds = Math.round((next - Date.now()) / 1000)
        if (seconds < SHORT_WAIT_SECONDS && attempt < SHORT_TRIES) return
        write("failure.json", JSON.stringify({ error: `${message} (server error; it tries again in ${seconds + SHORT_WAIT_SECONDS} s)` }))
        report("failed")
      } else if (type === "session.status" && properties.status?.type === "busy" && state !== "asking") {
        report("working")
      } else if (type === "session.idle" && state !== "failed") {
        write("reply.json", JSON.stringify({ last_assistant_message: reply }))
        report("idle")
      }
    },
  }
}
