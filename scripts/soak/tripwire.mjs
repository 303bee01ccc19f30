// Loaded into the harness ahead of its own code. It counts file operations, and sends itself SIGKILL as the one
// numbered SOAK_KILL_AT begins. That reaches the moments between two writes, which a timer seldom hits.
import { createHook } from "node:async_hooks"
import { writeSync } from "node:fs"

const killAt = Number(process.env.SOAK_KILL_AT)
delete process.env.NODE_OPTIONS
let operations = 0

createHook({
  init(_, type) {
    if (type.startsWith("FSREQ") && ++operations === killAt) process.kill(process.pid, "SIGKILL")
  },
}).enable()
process.on("exit", () => writeSync(2, `\n${operations} file operations\n`))
