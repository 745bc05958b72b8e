// Version 1 calls `server`, and version 2 `setup`. Version 2 reports a second plugin with the
// same id as an error, so the project's copy and the user's are named apart by their folders.
export default { id: `memory-harness:${import.meta.dirname}`, server: version1, setup: version2 }
