// Written by `memory-harness install`. It hands the agent's events to the hooks in your home
// folder, which make every decision. Where they are not installed, it does nothing.
import { execFile } from "node:child_process"
import { homedir } from "node:os"
import { join } from "node:path"

const SETUP = {}

const program = (hook) => join(homedir(), SETUP.folder, hook)
const limits = (hook) => ({ timeout: SETUP.seconds[hook] * 1000, killSignal: "SIGKILL" })
const hookBefore = (tool) => (SETUP.editTools.includes(tool) ? "pre-tool" : "pre-call")

// A hook's reply: { context, refusal, systemMessage }, each optional. Any failure is an empty one.
const fire = (hook, payload, variables) =>
  new Promise((resolve) => {
    const input = JSON.stringify(payload)
    // This one looks for the project's rules from its working folder, and the host's may be another.
    const cwd = hook === "pre-call" ? payload.cwd : undefined
    const env = { ...process.env, ...variables }
    const child = execFile(program(hook), [SETUP.host], { ...limits(hook), cwd, env }, (_, out) => resolve(out))
    child.stdin.on("error", () => {}).end(input)
  })
    .then((out) => JSON.parse(out) ?? {})
    .catch(() => ({}))

// The host takes an error in a handler for a denial, or ends the turn on it.
const harmless =
  (handler) =>
  async (...given) => {
    try {
      return await handler(...given)
    } catch {}
  }

// The project's copy of this file and the user's may both be loaded. The first to claim speaks.
const claimed = (globalThis[Symbol.for("memory-harness")] ??= new WeakSet())
const claim = (owner) => !claimed.has(owner) && Boolean(claimed.add(owner))

const textOf = (parts) =>
  (parts ?? []).flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n")
