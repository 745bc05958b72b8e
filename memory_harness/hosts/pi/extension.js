export default async function (pi) {
  const { VERSION } = await import("@earendil-works/pi-coding-agent").catch(() => ({}))
  let speaking = false
  let usage = {} // Of the model's last answer, and the calls of its last step.
  let message = ""
  let calls = new Map()
  let midTurn = false
  let stopped = false
  let running = false // A prompt has begun the run, so the next ones join it.
  let inputs = [] // What has been typed, and has yet to become a message.

  const on = (event, handler) => pi.on(event, harmless((e, ctx) => (speaking ? handler(e, ctx) : undefined)))
  const note = (content, display = false) => ({ customType: "memory-harness", content, display })
  const noteOf = ({ context, held }) => ({ ...note(context), details: { held } })
  const bundleIn = (branch) => branch.findLast((entry) => entry.customType === "memory-harness" && entry.details?.held)?.details.held
  const wordsOf = ({ content }) => (typeof content === "string" ? content : textOf(content))
  const adding = (e, entry) => ({ entries: [...e.entries, { type: "custom_message", ...entry }] })

  async function ask(hook, ctx, fields) {
    const reply = await fire(hook, {
      session_id: ctx.sessionManager.getSessionId(),
      cwd: ctx.cwd,
      client_version: VERSION,
      transcript_path: ctx.sessionManager.getSessionFile(),
      unsaved: !ctx.sessionManager.getSessionFile(),
      model: ctx.model && `${ctx.model.provider}/${ctx.model.id}`,
      window: ctx.getContextUsage()?.contextWindow,
      ...usage,
      ...fields,
    })
    if (reply.systemMessage && ctx.hasUI) ctx.ui.notify(reply.systemMessage, "warning")
    else if (reply.systemMessage) console.error(reply.systemMessage)
    return reply
  }

  pi.on("session_start", harmless(async (e, ctx) => {
    speaking ||= claim(ctx.sessionManager)
    if (!speaking) return
    const branch = ctx.sessionManager.getBranch()
    const history = branch.some((entry) => entry.message?.role === "user")
    const forked_from = ctx.sessionManager.getHeader()?.parentSession
    const reply = await ask("session-start", ctx, { source: e.reason, history, forked_from, held: bundleIn(branch) })
    if (reply.context) pi.sendMessage(noteOf(reply), { triggerTurn: false })
  }))

  // A later extension can still swallow or rewrite this, and the user can take it out of the queue.
  on("input", (e) => void (inputs = e.streamingBehavior ? [...inputs, e] : [e]))

  // A template or a skill is sent with its arguments, in place of its name.
  function takeInput(sent) {
    const isWithin = ({ text }) => sent.includes(text.replace(/^\/\S+\s*/, "").trim())
    const isOnlyCommand = ({ text }) => !running && text.startsWith("/")
    const input = inputs.find(({ text }) => text === sent) ?? inputs.findLast(isWithin) ?? inputs.find(isOnlyCommand)
    const source = (input ?? inputs.at(-1))?.source
    inputs = inputs.filter((other) => other !== input)
    return { text: input?.text ?? sent, source }
  }

  on("message_start", async ({ message: told }, ctx) => {
    if (told.role !== "user") return
    const sent = wordsOf(told)
    const turn = String(told.timestamp)
    const { text, source } = takeInput(sent)
    const typed = source === "extension" ? "" : text
    if (typed !== sent) pi.appendEntry("memory-harness", { turn, typed }) // For a return by /tree.
    const queued = running
    running = true
    const reply = await ask("prompt", ctx, { prompt: text, sender: source, queued, turn })
    if (reply.context) pi.sendMessage(noteOf(reply), queued ? { triggerTurn: false } : { deliverAs: "steer" })
  })

  // The prompts of one branch that the other lacks, each with its last answer.
  function promptsOnlyIn(branch, other) {
    const shared = new Set(other.map((entry) => entry.id))
    const typedFor = new Map()
    const prompts = []
    for (const { id, customType, data, message: told } of branch) {
      if (customType === "memory-harness" && data) typedFor.set(data.turn, data.typed)
      if (shared.has(id)) continue
      const turn = String(told?.timestamp)
      if (told?.role === "user") prompts.push({ turn, text: typedFor.get(turn) ?? wordsOf(told) })
      if (told?.role === "assistant" && prompts.length) prompts.at(-1).answer = wordsOf(told)
    }
    return prompts
  }

  on("session_tree", async (e, ctx) => {
    const before = e.oldLeafId ? ctx.sessionManager.getBranch(e.oldLeafId) : []
    const now = ctx.sessionManager.getBranch()
    // A branch that is left with a summary lives on in it, as after a compaction.
    const left = e.summaryEntry ? [] : promptsOnlyIn(before, now)
    const regained = promptsOnlyIn(now, before)
    const bundle_lost = !now.some((entry) => entry.type === "custom_message" && entry.customType === "memory-harness")
    usage = {}
    const reply = await ask("session-start", ctx, { source: "tree", left, regained, bundle_lost, held: bundleIn(now) })
    if (reply.context) pi.sendMessage(noteOf(reply), { triggerTurn: false })
  })

  on("tool_call", async (e, ctx) => {
    const call = { id: e.toolCallId, name: e.toolName, input: e.input }
    const { refusal } = await ask(hookBefore(e.toolName), ctx, { calls: [call] })
    if (refusal) return { block: true, reason: refusal }
  })

  const ended = (e, input, ran) =>
    calls.set(e.toolCallId, { id: e.toolCallId, name: e.toolName, input, ran, failed: e.isError, result: textOf(e.content) })

  // Only this event has the calls that a tool makes itself, and only the next has the denied ones.
  on("tool_result", (e) => void ended(e, e.input, true))

  on("turn_end", async (e, ctx) => {
    for (const result of e.toolResults) {
      const asked = e.message.content.find((part) => part.id === result.toolCallId)
      if (!calls.has(result.toolCallId)) ended(result, asked?.arguments, false)
    }
    const step = [...calls.values()]
    calls = new Map()
    midTurn = step.length > 0
    stopped = false
    message = textOf(e.message.content)
    if (e.outcome === "completed") usage.tokens = e.message.usage?.totalTokens
    if (!midTurn) return
    usage.counted = step.map((call) => call.id)
    const reply = await ask("step", ctx, { calls: step })
    if (reply.context) return adding(e, noteOf(reply))
  })

  on("session_before_compact", async (e, ctx) => {
    const { refusal } = await ask("pre-compact", ctx, { source: e.reason, prompt: e.customInstructions })
    if (refusal) return { cancel: true }
  })

  on("session_compact", async (e, ctx) => {
    usage = {}
    const reply = await ask("session-start", ctx, { source: "compact" })
    // Only steering reaches the very next request, but once the turn is over it would cost one.
    if (reply.context) pi.sendMessage(noteOf(reply), midTurn || e.willRetry ? { deliverAs: "steer" } : { triggerTurn: false })
  })

  on("agent_before_settle", async (e, ctx) => {
    if (e.outcome !== "completed" || e.continue) return
    const { refusal } = await ask("stop", ctx, { message })
    stopped = !refusal
    if (refusal) return { ...adding(e, note(refusal, true)), continue: true }
  })

  on("agent_settled", async (_, ctx) => {
    const cutOff = !stopped
    midTurn = stopped = running = false
    if (cutOff) await ask("interrupt", ctx)
  })

  on("session_shutdown", async (e, ctx) => {
    speaking = false
    claimed.delete(ctx.sessionManager)
    await ask("session-end", ctx, { source: e.reason })
  })
}
