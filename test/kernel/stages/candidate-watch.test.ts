import { Effect, Logger } from "effect"
import fs from "node:fs"
import { expect, it } from "vitest"
import { Workspace } from "../../../src/kernel/services/workspace.ts"
import { watchCandidate } from "../../../src/kernel/stages/candidate-watch.ts"
import { Project } from "../../support/project.ts"
import { settingsWith, unitOf, workspaceAt } from "../../support/settings.ts"

const MAIN = "rewrite/main.js"

/** A file system's clock is coarse, so this writes until it has moved. */
function editAndUndo(project: Project) {
  const writtenAt = () => fs.statSync(project.path(MAIN)).ctimeMs
  const before = writtenAt()
  project.write(MAIN, "// two\n")
  do project.write(MAIN, "// one\n")
  while (writtenAt() === before)
}

const RUNNING = { url: "http://127.0.0.1:1" }
const STARTED = { command: ["node", MAIN] }

it.each([
  ["nothing", () => {}, RUNNING, "PARITY", undefined],
  ["a new file", (project) => project.write("rewrite/app.log", ""), STARTED, "DIVERGED", "(rewrite/app.log)"],
  ["the removal of every source", (project) => fs.rmSync(project.path(MAIN)), RUNNING, "PARITY", "changed during"],
  ["an undone edit under a running service", editAndUndo, RUNNING, "PARITY", `(${MAIN})`],
  ["an undone edit, which excuses no divergence", editAndUndo, RUNNING, "DIVERGED", undefined],
  ["a rebuild by a candidate that is started", editAndUndo, STARTED, "PARITY", undefined],
])("during a run: %s", async (_name, during, candidate, verdict, warning) => {
  const project = new Project()
  project.write(MAIN, "// one\n")
  const settings = settingsWith({ adapter: { candidate: { ...candidate, sources: ["rewrite/**"] } } })
  const unit = unitOf(settings)
  const logged: string[] = []
  const logger = Logger.replace(
    Logger.defaultLogger,
    Logger.make(({ message }) => void logged.push(String(message))),
  )
  const hasChanged = await Effect.gen(function* () {
    const conclude = yield* watchCandidate(unit)
    const candidateHash = yield* (yield* Workspace).candidateHash(unit)
    during(project)
    return yield* conclude({ verdict, candidateHash })
  }).pipe(Effect.provide([workspaceAt(project.root, settings), logger]), Effect.runPromise)
  expect([hasChanged, logged]).toEqual(warning === undefined ? [false, []] : [true, [expect.stringContaining(warning)]])
})
