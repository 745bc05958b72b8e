// OpenCode 2, as measured on 2.2.5. One server may hold many folders, each with its own `ctx`.
const DECLINED = "The user declined this tool call"
const REFUSALS = ["Permission.BlockedError", "Permission.CorrectedError"]
// The background server keeps the variables of the terminal that started it, for every later session.
const SERVICE_IS_OFF = process.env.MEMORY_HARNESS === "off" && process.argv.includes("--service")

async function version2(ctx) {
  // 1.19.5 calls this too, with a `ctx` that has no sessions.
  if (!ctx.session?.hook || !claim(ctx.location)) return
  const { directory } = ctx.location
  const { sessions, correct, topOf, payload } = sessionsIn(directory)
  const { runningCommand, compactionBuffer } = await internalsOf2()
  const openings = new Map()
  const variables = { MEMORY_HARNESS_OPENCODE: ctx.app.version }
  const isTop = (s) => s.top === s.id

  async function ask(hook, s, fields) {
    const reply = await fire(hook, payload(hook, s, { api: 2, ...fields }), variables)
    if (reply.systemMessage) topOf(s).notices.push(reply.systemMessage)
    return reply
  }

  // The model gets `text` with its next request. The user sees only `description`.
  const post = (s, text, description) => ctx.session.synthetic({ sessionID: s.id, text, description, resume: false })

  // A plugin has no other way to the screen. A message that is left waiting wakes the agent, even
  // after a later /compact, so this is called only where a request follows anyway.
  async function showNotices(s) {
    if (!isTop(s)) return
    for (const notice of s.notices.splice(0)) await post(s, SETUP.noticeShown, notice)
  }

  // Events and hooks come by separate ways, but a session's turns must begin and end in order.
  const inOrder = (s, work) => (s.latest = s.latest.then(harmless(work)))

  // These go back only to the last compaction.
  const stored = (sessionID) => ctx.session.context({ sessionID })
  const timeOf = (message) => message?.time.created ?? 0
  const takeBack = (s, since) => correct(s.id, [{ since: String(since) }])

  async function topAbove(info) {
    return info.parentID ? topAbove(await ctx.session.get({ sessionID: info.parentID })) : info.id
  }

  // It may quote the journal, as that stands after the message `newest`.
  async function renewBundle(s, newest, fields) {
    s.bundleTime = timeOf(newest)
    const hook = isTop(s) ? "session-start" : "subagent-start"
    s.bundle = (await ask(hook, s, { ...fields, client_version: ctx.app.version })).context
  }

  async function open(id) {
    const [info, all] = await Promise.all([ctx.session.get({ sessionID: id }), stored(id)])
    // Prompts at the very end were sent just before a reload or a move, and no hook has heard them.
    const isHeard = ({ type, time }) => type !== "user" || time.created < info.time.created
    const messages = all.slice(0, all.findLastIndex(isHeard) + 1)
    const s = {
      id,
      top: await topAbove(info),
      gauge: {},
      times: new Map(messages.map(({ id, time }) => [id, time.created])), // Of the messages seen so far.
      undone: info.revert?.messageID, // The first message that /undo hides, and /redo can bring back.
      notes: new Map(), // By prompt, what its hook had for the model.
      calls: new Map(),
      failed: [],
      notices: [],
      latest: Promise.resolve(),
    }
    if (info.fork) takeBack(s, timeOf(messages.at(-1)) + 1)
    if (SERVICE_IS_OFF) s.notices.push(SETUP.serviceIsOff)
    // For the journal, going on in another session makes an undo final.
    if (isTop(s)) await Promise.all([...sessions.values()].filter(({ undone }) => undone).map(leave))
    // A change of agent or model is a message too, and can come before the first prompt.
    const history = messages.some(({ type }) => ["user", "assistant", "compaction"].includes(type))
    await renewBundle(s, messages.at(-1), { history, forked_from: info.fork?.sessionID })
    sessions.set(id, s)
    return s
  }

  // Any hook may be a session's first: the host reloads plugins, and moves sessions between folders.
  function opened(id) {
    if (!openings.has(id)) {
      openings.set(id, open(id))
      openings.get(id).catch(() => openings.delete(id))
    }
    return openings.get(id)
  }

  function forget(s) {
    sessions.delete(s.id)
    openings.delete(s.id)
  }

  function leave(s) {
    forget(s)
    if (s.undone) {
      takeBack(s, s.undone)
      // A message that is not known lies before a compaction, and so before all that are.
      takeBack(s, s.times.get(s.undone) ?? Math.min(...s.times.values()))
    }
    return inOrder(s, () => isTop(s) && ask("session-end", s))
  }

  async function prompted(s, prompt) {
    const { context } = await ask("prompt", s, { ...prompt, queued: Boolean(s.busy) || !prompt.turn })
    s.busy = true
    if (context) s.notes.set(prompt.id, context)
  }

  // The host has now deleted what was undone. That can uncover messages from before a compaction.
  async function followUndo(s, messages) {
    const kept = messages.filter((message) => s.times.has(message.id) || timeOf(message) <= s.bundleTime)
    for (const message of kept) s.times.set(message.id, timeOf(message))
    s.undone = undefined
    takeBack(s, timeOf(kept.at(-1)) + 1)
    if (timeOf(kept.at(-1)) < s.bundleTime) await renewBundle(s, kept.at(-1), { history: true })
  }

  // A prompt counts once it is stored. Until then it can be cancelled, or changed by another plugin.
  async function catchUp(s) {
    const messages = await stored(s.id)
    if (s.undone) await followUndo(s, messages)
    for (const message of messages) {
      if (s.times.has(message.id) || message.status === "running") continue
      s.times.set(message.id, message.time.created)
      if (message.type === "user") {
        await prompted(s, asPrompt(message))
      } else if (message.type === "compaction" && message.status === "completed") {
        delete s.gauge.tokens
        await renewBundle(s, message, { source: "compact" })
      }
    }
    s.compacting = false
  }

  const followModel = harmless(async (s, { providerID, id }) => {
    if (s.gauge.model === `${providerID}/${id}`) return
    const model = (await ctx.model.list()).data.find((model) => model.providerID === providerID && model.id === id)
    Object.assign(s.gauge, { model: `${providerID}/${id}`, limit: model?.limit })
  })

  const fromUser = (text) => ({ role: "user", content: [{ type: "text", text }] })

  // These are added to each request and never stored.
  function addMemory(s, request) {
    const withNote = (message) => (message.id && s.notes.has(message.id) ? [message, fromUser(s.notes.get(message.id))] : [message])
    request.messages = [...(s.bundle ? [fromUser(s.bundle)] : []), ...request.messages.flatMap(withNote)]
  }

  const tokensIn = ({ input, output, reasoning, cache }) => input + output + reasoning + cache.read + cache.write

  const sessionHooks = {
    // This also opens the session while the prompts that an undo hides are still stored.
    prompt: (s) => !s.busy && !s.undone && showNotices(s),

    async context(s, request) {
      s.asked = { agent: request.agent }
      await followModel(s, request.model)
      await inOrder(s, async () => {
        if (!isTop(s)) return
        const inputs = request.messages.filter(({ id, role }) => id && role === "user")
        if (s.compacting || inputs.some(({ id }) => !s.times.has(id))) await catchUp(s)
        // Something else has woken the agent, such as the end of a command in the background.
        if (!s.busy) await prompted(s, { id: inputs.at(-1)?.id })
      })
      addMemory(s, request)
    },

    async compaction(s, request) {
      if (isTop(s)) await inOrder(s, () => catchUp(s))
      s.compacting = true
      const { context } = await ask("pre-compact", s, { source: s.busy && !s.compactsByHand ? "auto" : "manual" })
      addMemory(s, request) // Without it, the request would miss the provider's cache.
      if (context) request.messages.push(fromUser(context))
    },

    "experimental.idle": (s, { background }) =>
      inOrder(s, async () => {
        if (!isTop(s)) return
        const answer = (await stored(s.id)).findLast(({ type }) => type === "assistant")
        if (answer?.tokens) s.gauge.tokens = tokensIn(answer.tokens)
        const background_agent = background.some(({ kind }) => kind === "subagent")
        const { refusal } = await ask("stop", s, { message: textOf(answer?.content), background_agent })
        s.busy = Boolean(refusal)
        if (refusal) await post(s, refusal, refusal.split("\n")[0])
      }),
  }

  function declined(s, { name, input }, feedback) {
    const command = name === "shell" ? input.command : undefined
    topOf(s).failed.push({ tool: name, command, path: input.path, declined: true, feedback })
  }

  // Both of these also run for each tool that `execute` calls, under the id of that `execute`.
  const objection = harmless(async ({ sessionID, id, tool, input }) => {
    const s = await opened(sessionID)
    const call = { id, name: tool, input }
    s.calls.set(id, call)
    const { refusal } = await ask(hookBefore(tool), s, { calls: [call] })
    if (refusal) await showNotices(s).catch(() => {})
    return refusal
  })

  async function stepped({ sessionID, id, tool, input, result, error }) {
    const s = await opened(sessionID)
    const call = { id, name: tool, input }
    s.calls.delete(id)
    if (REFUSALS.includes(error?.error?._tag)) return declined(s, call, error.error.feedback)
    const { exit, answers, status } = result?.metadata ?? {}
    const text = error?.message ?? (typeof result.content === "string" ? result.content : textOf(result.content))
    const outcome = { result: text, failed: Boolean(error), details: { exit, answers, status } }
    const { context } = await ask("step", s, { calls: [{ ...call, ...outcome }] })
    // As part of the result, it could be cut off, or dropped by the code in an `execute`.
    if (context) await post(s, context)
    await showNotices(s)
  }

  function turnEnded(s, { interrupted }) {
    s.calls.clear()
    if (!isTop(s)) return forget(s)
    if (!interrupted) return
    inOrder(s, async () => {
      if (s.busy) await ask("interrupt", s)
      s.busy = false
    })
  }

  const events = {
    "session.step.ended": (s, { tokens }) => (s.gauge.tokens = tokensIn(tokens)),
    // No hook runs after a bare "no".
    "session.tool.failed": (s, { id, error }) => error.message === DECLINED && declined(s, s.calls.get(id)),
    "session.inbox.enqueued": (s, { item }) => (s.compactsByHand ||= item.type === "compaction"),
    "session.compaction.failed": (s) => (s.compactsByHand = false),
    "session.compaction.ended": (s) => {
      s.compactsByHand = false
      if (isTop(s)) inOrder(s, () => catchUp(s))
    },
    "session.execution.succeeded": (s) => turnEnded(s, { interrupted: false }),
    "session.execution.interrupted": (s) => turnEnded(s, { interrupted: true }),
    "session.execution.failed": (s) => turnEnded(s, { interrupted: true }),
    "session.revert.staged": (s, { revert }) => (s.undone = revert.messageID),
    "session.revert.cleared": (s) => (s.undone = undefined),
    "session.moved": (s, { location }) => location.directory !== directory && forget(s),
    "session.deleted": (s) => void leave(s),
  }

  const hear = harmless(async ({ type, data, location }) => {
    // An undo can be the first thing that the user does on returning to a session.
    if (type === "session.revert.staged" && location?.directory === directory) await opened(data.sessionID)
    const s = sessions.get(data.sessionID)
    if (s) events[type](s, data)
  })
  const listen = harmless(async () => {
    for await (const event of ctx.event.subscribe({ types: Object.keys(events) })) await hear(event)
  })

  // These two stand apart from the others, which first wait for their session.
  await ctx.session.hook("prompt", harmless(async (submitted) => {
    const command = await runningCommand()
    if (command) markAsCommand(submitted, command)
  }))
  await ctx.session.hook("context", harmless(async ({ sessionID }) => {
    const buffer = await compactionBuffer()
    Object.assign((await opened(sessionID)).gauge, { buffer })
  }))
  for (const [name, hook] of Object.entries(sessionHooks)) {
    await ctx.session.hook(name, harmless(async (given) => hook(await opened(given.sessionID), given)))
  }
  await ctx.tool.hook("execute.after", harmless(stepped))
  await ctx.tool.hook("execute.before", async (call) => {
    const refusal = await objection(call)
    if (refusal) throw new Error(refusal)
  })
  // The host gives a subagent's shell the subagent's own id, and does not say here whose shell this is.
  await ctx.shell.hook("create.before", harmless(({ env }) => {
    const subagents = [...sessions.values()].filter((s) => !isTop(s)).map(({ id, top }) => `${id}=${top}`)
    Object.assign(env, variables, { MEMORY_HARNESS_SUBAGENTS: subagents.join(" ") })
  }))
  listen()

  return async () => {
    claimed.delete(ctx.location)
    await Promise.all([...sessions.values()].map(leave))
  }
}
