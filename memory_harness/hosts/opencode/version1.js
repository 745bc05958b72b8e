// OpenCode 1, as measured on 1.19.5.
import { spawnSync } from "node:child_process"

// A session's time of update is that of its last prompt at the least, and its answer comes later.
const LONGEST_TURN = 24 * 60 * 60 * 1000

// The host waits for no event handler, and `opencode run` exits as soon as its session is idle.
// Holding the thread is the only way to have a hook's answer before that.
function fireAndHold(hook, payload) {
  try {
    const input = JSON.stringify(payload)
    return JSON.parse(spawnSync(program(hook), [SETUP.host], { ...limits(hook), input }).stdout) ?? {}
  } catch {
    return {}
  }
}

async function version1({ client, directory }) {
  if (!claim(client)) return {}
  const { sessions, correct, topOf, payload } = sessionsIn(directory)
  const commands = new Map()
  const undone = new Map() // By session, the prompts that /undo has hidden and /redo can bring back.
  let config = {}

  const note = (text) => ({ type: "text", text, synthetic: true, metadata: { memoryHarness: true } })
  const beside = (part, text) => ({ ...note(text), id: `${part.id}m`, sessionID: part.sessionID, messageID: part.messageID })

  function shown(reply) {
    const message = reply.systemMessage
    if (message && process.argv.includes("run")) console.error(message)
    else if (message) client.tui.showToast({ body: { message, variant: "warning" } }).catch(() => {})
    return reply
  }
  const ask = (hook, s, fields) => fire(hook, payload(hook, s, fields)).then(shown)
  const askAndHold = (hook, s, fields) => shown(fireAndHold(hook, payload(hook, s, fields)))

  const turnOf = (info) => String(info.time.created)
  const textsOf = (parts) => parts.flatMap(({ type, text, synthetic }) => (type === "text" ? [{ text, synthetic }] : []))
  const promptsIn = (messages) =>
    messages.flatMap(({ info, parts }) => (info.role === "user" ? [{ id: info.id, turn: turnOf(info), parts: textsOf(parts) }] : []))

  // The next prompt makes an undo final. So, for the journal, does leaving the session.
  function leave(id) {
    const s = sessions.get(id) ?? { id, top: id, failed: [], unstored: [] }
    if (s.top !== id) return
    correct(id, [...(undone.get(id) ?? []), ...s.unstored.splice(0).map(({ prompt }) => prompt)])
    undone.delete(id)
    fireAndHold("session-end", payload("session-end", s))
  }

  // A later plugin can change a prompt's parts, or throw, and then the prompt is never stored.
  function stored(s, info) {
    const at = s.unstored.findIndex(({ prompt }) => prompt.id === info.id)
    const stopped = s.unstored.splice(0, at < 0 ? 0 : at + 1)
    const own = stopped.pop()
    if (!own) return
    correct(s.id, stopped.map(({ prompt }) => prompt))
    const sent = textsOf(own.parts)
    if (JSON.stringify(sent) === own.asLeft) return
    const command = own.typed && commandWithin(own.parts, own.typed).line
    correct(s.id, [{ ...own.prompt, sent, sent_command: command }])
  }

  // These also come for a session that has had no prompt in this process.
  const undoing = {
    "session.updated": async ({ sessionID, info: { revert } }) => {
      if (!revert) return void undone.delete(sessionID)
      const prompts = []
      undone.set(sessionID, prompts)
      const { data } = await client.session.messages({ path: { id: sessionID } })
      const at = data.findIndex(({ info }) => info.id === revert.messageID)
      if (at >= 0) prompts.push(...promptsIn(data.slice(revert.partID ? at + 1 : at)))
    },
    "message.removed": ({ sessionID, messageID }) => {
      const gone = (undone.get(sessionID) ?? []).filter(({ id }) => id === messageID)
      correct(sessionID, gone)
      const s = sessions.get(sessionID)
      if (s) s.quotesUndone ||= gone.some(({ turn }) => Number(turn) < s.bundleTime)
    },
  }

  // 1.19.5 records no parent for a fork, but copies its messages with their times. Other forks hold them
  // too. The parent is the one whose title it has numbered or, after a renaming, the oldest.
  const forkedFrom = harmless(async (info, newest) => {
    const written = newest.info.time.created
    if (written > info.time.created) return
    const [, base, number] = info.title.match(/^(.+) \(fork #(\d+)\)$/) ?? []
    const title = number === "1" ? base : `${base} (fork #${number - 1})`
    const candidates = (await client.session.list()).data
      .filter(({ id, time }) => id !== info.id && time.created <= info.time.created && time.updated >= written - LONGEST_TURN)
      .sort((a, b) => a.time.created - b.time.created)
    for (const other of new Set([...candidates.filter((other) => other.title === title), ...candidates])) {
      const { data } = await client.session.messages({ path: { id: other.id } })
      const at = data.findLastIndex((message) => message.info.time.created === written)
      if (at < 0) continue
      correct(info.id, promptsIn(data.slice(at + 1)))
      return other.id
    }
  })

  // It may quote the journal, as that stands now.
  function renewBundle(s, fields) {
    Object.assign(s, { bundleTime: Date.now(), quotesUndone: false })
    s.opening = ask(s.top === s.id ? "session-start" : "subagent-start", s, fields)
    return s.opening
  }

  async function open(id) {
    const info = (await client.session.get({ path: { id } })).data
    const parent = info?.parentID
    const s = { id, top: parent ? (sessions.get(parent)?.top ?? parent) : id, gauge: {}, answer: {}, failed: [], unstored: [] }
    const newest = (await client.session.messages({ path: { id }, query: { limit: 1 } })).data?.[0]
    const forked_from = newest && (await forkedFrom(info, newest))
    if (!parent) [...undone.keys()].filter((other) => other !== id).forEach(leave)
    const others = [...sessions.values()].map((other) => ({ busy: other.busy }))
    const client_version = newest ? undefined : info?.version // It is the one that made the session.
    renewBundle(s, { history: Boolean(newest), others, forked_from, client_version })
    sessions.set(id, s)
    await s.opening
    return s
  }
  const opened = async (id) => sessions.get(id) ?? open(id)

  function answered(s, info) {
    if (info.role !== "assistant" || info.summary || !info.finish || s.judged === info.id) return
    s.judged = info.id
    s.gauge.tokens = info.tokens.total ?? 0
    const answer = s.answer.id === info.id ? s.answer : {}
    if (s.top !== s.id || info.error || answer.calls || ["tool-calls", "unknown"].includes(info.finish)) return
    const { refusal } = askAndHold("stop", s, { message: answer.text })
    s.busy = Boolean(refusal)
    if (!refusal) return
    // Without these, the turn would go on under the default agent and its permissions.
    const { agent, model, system, tools, format } = s.asked
    const body = { agent, model, variant: model?.variant, system, tools, format, parts: [note(refusal)] }
    client.session.prompt({ path: { id: s.id }, body }).catch(() => {})
    s.refusing = true
  }

  const events = {
    "message.updated": (s, { info }) => (info.role === "user" ? stored(s, info) : answered(s, info)),
    "message.part.updated": (s, { part }) => {
      if (part.type === "step-start") {
        Object.assign(s, { answer: { id: part.messageID }, busy: s.busy || s.refusing, refusing: false })
      }
      if (part.messageID !== s.answer.id) return
      if (part.type === "tool") s.answer.calls = true
      if (part.type === "tool" && part.state.status === "error") {
        const { input, error } = part.state
        const command = part.tool === "bash" ? input.command : undefined
        topOf(s).failed.push({ tool: part.tool, command, path: input.filePath, error })
      }
      if (part.type === "text") s.answer.text = part.text
    },
    "session.compacted": (s) => {
      delete s.gauge.tokens
      s.summarising = false
      if (s.top === s.id) renewBundle(s, { source: "compact" })
    },
    "session.idle": (s) => {
      if (s.busy && !s.refusing && s.top === s.id) askAndHold("interrupt", s)
      s.busy = s.summarising = false
    },
  }

  const hooks = {
    config: (loaded) => void (config = loaded),

    event: ({ event: { type, properties } }) => {
      const s = sessions.get(properties.sessionID)
      if (s) events[type]?.(s, properties)
      return undoing[type]?.(properties)
    },

    "command.execute.before": (input) => void commands.set(input.sessionID, { name: input.command, text: input.arguments }),

    "chat.message": async ({ sessionID }, { message, parts }) => {
      const s = await opened(sessionID)
      if (s.quotesUndone) await renewBundle(s, { history: true })
      const queued = Boolean(s.busy) && (s.unstored[0]?.queued ?? true) // A stopped prompt began no turn.
      const typed = commands.get(sessionID)
      const command = typed && commandWithin(parts, typed).line
      commands.delete(sessionID)
      Object.assign(s, { asked: message, busy: true })
      // Our refusal has to be stored before the turn ends, so it waits for no hook.
      if (s.top !== s.id || parts.some((part) => part.metadata?.memoryHarness)) return
      const prompt = { id: message.id, turn: turnOf(message), parts: textsOf(parts), command }
      const { context } = await ask("prompt", s, { ...prompt, queued })
      if (context) parts.push(beside(parts.at(-1), context))
      s.unstored.push({ prompt, typed, queued, parts, asLeft: JSON.stringify(textsOf(parts)) })
    },

    "chat.params": ({ sessionID, agent, model }) => {
      const s = sessions.get(sessionID)
      if (s?.asked?.agent !== agent) return // A title or a summary, perhaps by another model.
      Object.assign(s.gauge, { model: `${model.providerID}/${model.id}`, limit: model.limit, reserved: config.compaction?.reserved })
    },

    // Added to each request and never stored. The system prompt would also take it to the titler.
    "experimental.chat.messages.transform": async (_, { messages: [first] }) => {
      const s = sessions.get(first?.info.sessionID)
      if (!s) return
      if (s.summarising) return void (s.summarising = false)
      const { context } = await s.opening
      if (context) first.parts.unshift(beside(first.parts[0], context))
    },

    "shell.env": ({ sessionID }, { env }) => {
      if (sessions.has(sessionID)) env.OPENCODE_SESSION_ID = sessions.get(sessionID).top
    },

    "tool.execute.after": async ({ sessionID, callID, tool, args }, output) => {
      const result = output.output ?? textOf(output.content) // The second is an MCP tool's.
      const { exit, answers } = output.metadata ?? {}
      const call = { id: callID, name: tool, input: args, result, details: { exit, answers } }
      const { context } = await ask("step", await opened(sessionID), { calls: [call] })
      if (context && output.content) output.content.push({ type: "text", text: context })
      else if (context) output.output += `\n\n${context}`
    },

    "experimental.session.compacting": async ({ sessionID }, output) => {
      const s = await opened(sessionID)
      s.summarising = true
      const { context } = await ask("pre-compact", s, { source: s.busy ? "auto" : "manual" })
      if (context) output.context.push(context)
    },

    dispose: () => new Set([...sessions.keys(), ...undone.keys()]).forEach(leave),
  }

  const objection = harmless(async ({ sessionID, callID, tool }, { args }) => {
    const call = { id: callID, name: tool, input: args }
    return (await ask(hookBefore(tool), await opened(sessionID), { calls: [call] })).refusal
  })

  return {
    ...Object.fromEntries(Object.entries(hooks).map(([name, hook]) => [name, harmless(hook)])),
    "tool.execute.before": async (input, output) => {
      const refusal = await objection(input, output)
      if (refusal) throw new Error(refusal)
    },
  }
}
