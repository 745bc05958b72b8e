// A command as typed, less the words that are not in its prompt. Another plugin may have taken them
// out, and the journal must not give them back to the model.
function commandWithin(parts, { name, text = "" }) {
  const sent = parts.map((part) => part.text ?? part.prompt).join("\n") // A subtask has a `prompt`.
  const kept = text.replace(/[\p{L}\p{M}\p{N}]+/gu, (word) => (sent.includes(word) ? word : "…"))
  return { name, text: kept, line: `/${name} ${kept}` }
}

// What both versions of OpenCode keep of the sessions in one folder, and tell every hook.
// A session's `top` is the user's session above a subagent's, or else its own id.
function sessionsIn(directory) {
  const sessions = new Map()
  const corrections = new Map() // By session, what its next hook is to be told of earlier prompts.

  const correct = (id, prompts) => corrections.set(id, [...(corrections.get(id) ?? []), ...prompts])
  const topOf = (s) => sessions.get(s.top) ?? s

  // No hook runs for a call that fails to start or a prompt that goes, so the next one takes word along.
  function news(hook, s) {
    if (hook === "pre-tool" || hook === "pre-call") return {}
    const found = { failed_commands: s.failed.splice(0), corrections: corrections.get(s.id) }
    corrections.delete(s.id)
    return found
  }

  const payload = (hook, s, fields) => ({
    session_id: s.top,
    agent_id: s.top === s.id ? undefined : s.id,
    cwd: directory,
    agent: s.asked?.agent,
    ...s.gauge,
    ...fields,
    ...news(hook, s),
  })

  return { sessions, correct, topOf, payload }
}
