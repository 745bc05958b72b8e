// What OpenCode 2.2.5 knows, but leaves out of its plugin API. It calls a hook from the Effect fiber
// that does the work, and that fiber's context holds the client's request and the host's settings.
// Each reader must be called before the hook's first `await`. It gives nothing if the host has changed.
async function internalsOf2() {
  const effect = await import("effect").catch(() => {}) // The host supplies its own copy.

  function service(name) {
    const { Context, Fiber } = effect
    return Context.getOrUndefined(Fiber.getCurrent().context, Context.Service(name))
  }

  // The slash command that is being run, as { name, text }. A typed prompt comes in a request of its own.
  const runningCommand = harmless(() => {
    const request = service("effect/http/HttpServerRequest")
    if (/\/session\/[^/]+\/command(\?|$)/.test(request?.url)) return effect.Effect.runPromise(request.json)
  })

  // The host has put its files in order, weakest first, and read version 1's `reserved` as `buffer`.
  const compactionBuffer = harmless(async () => {
    const entries = await effect.Effect.runPromise(service("@opencode/Config").entries())
    return entries.map(({ info }) => info?.compaction?.buffer).findLast((buffer) => buffer !== undefined)
  })

  return { runningCommand, compactionBuffer }
}
