// Whose words a stored prompt of OpenCode 2 holds.
const WORD = /[\p{L}\p{N}]+/gu

// The host stores a command as its filled-in template. Metadata stays with that in the queue and
// through a reload, and the model is not shown it.
function markAsCommand(submitted, { name, text = "" }) {
  const passedOn = (text.match(WORD) ?? []).filter((word) => submitted.prompt.text.includes(word))
  submitted.metadata = { ...submitted.metadata, memoryHarnessCommand: { name, text, passedOn } }
}

// A later plugin may have taken a word out of the prompt, and the journal must not give it back.
function asTyped({ name, text, passedOn }, sent) {
  const wasRemoved = (word) => passedOn.includes(word) && !sent.includes(word)
  return `/${name} ${text.replace(WORD, (word) => (wasRemoved(word) ? "…" : word))}`
}

function asPrompt({ id, time, text, metadata }) {
  const command = metadata?.memoryHarnessCommand
  return {
    id,
    // A fork's copy has a new id, but keeps the time. Of a message before a compaction, we may hear only the id.
    turn: `${time.created} ${id}`,
    parts: [{ text, synthetic: Boolean(metadata?.schedule) }], // The agent writes a schedule's prompt.
    command: command && asTyped(command, text),
  }
}
