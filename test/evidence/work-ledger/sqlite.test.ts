import Database from "libsql"
import fs from "node:fs"
import { scratchFolder } from "../../support/project.ts"
import { databaseContract } from "./contract/database.ts"
import { survivesKill, verifiesAtOnce } from "./contract/processes.ts"

const freshUrl = () => `file:${scratchFolder()}/a b%20#1.db`

databaseContract(freshUrl)

verifiesAtOnce(freshUrl)

survivesKill((project) => {
  const file = project.path("work.db")
  const reader = new Database(file)
  return {
    url: `file:${file}`,
    // While anyone reads, a writer fills its journal and cannot commit.
    obstruct: () => reader.exec("BEGIN; SELECT * FROM work_heads"),
    isStuck: () => fs.existsSync(`${file}-journal`),
    async kill({ child, done }) {
      child.kill("SIGKILL")
      await done
      reader.exec("COMMIT")
    },
  }
})
