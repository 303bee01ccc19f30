import fs from "node:fs"
import { expect } from "vitest"
import { scratchFolder } from "../../support/project.ts"
import { databaseContract } from "./contract/database.ts"
import { survivesKill, verifiesAtOnce } from "./contract/processes.ts"

const freshUrl = () => `file:${scratchFolder()}/a b%20#1.db`

databaseContract(freshUrl)

verifiesAtOnce(freshUrl)

survivesKill((project) => {
  const file = project.path("work.db")
  // Past the first batch, with the journal of a later one open.
  const inTransaction = () => fs.existsSync(`${file}-journal`) && fs.statSync(file).size > 2_500_000
  return {
    url: `file:${file}`,
    writing: () => expect.poll(inTransaction, { timeout: 30_000, interval: 2 }).toBe(true),
    async kill({ child, done }) {
      child.kill("SIGKILL")
      await done
    },
  }
})
