// Whose words a stored prompt of OpenCode 2 holds.

// The host stores a command as its filled-in template. Metadata stays with that in the queue and
// through a reload, and the model is not shown it.
function markAsCommand(submitted, typed) {
  const command = commandWithin([submitted.prompt], typed)
  submitted.metadata = { ...submitted.metadata, memoryHarnessCommand: command }
}

function asPrompt({ id, time, text, metadata }) {
  const parts = [{ text, synthetic: Boolean(metadata?.schedule) }] // The agent writes a schedule's prompt.
  const command = metadata?.memoryHarnessCommand
  return {
    id,
    // A fork's copy has a new id, but keeps the time. Of a message before a compaction, we may hear only the id.
    turn: `${time.created} ${id}`,
    parts,
    command: command && commandWithin(parts, command).line,
  }
}
