import { Effect, Layer, Logger, type Scope } from "effect"
import fs from "node:fs"
import type { WorkEvent } from "../../../src/kernel/model/work-event.ts"
import { Lab, type Target } from "../../../src/kernel/services/lab.ts"
import { WorkLedger } from "../../../src/kernel/services/work-ledger.ts"
import { maskerMemory } from "../../../src/lab/masking/memory.ts"
import { LabLive } from "../../../src/lab/runtime/lab.ts"
import { Project } from "../../support/project.ts"
import { call } from "../../support/servers.ts"
import { settingsWith, unitOf, workspaceAt } from "../../support/settings.ts"

type Side = "legacy" | "candidate"

/** A workspace whose Lab is driven directly. */
export class Workbench {
  readonly events: WorkEvent[] = []
  readonly logged: string[] = []

  constructor(
    public adapter: Record<string, unknown>,
    readonly project = new Project(),
    readonly fake?: Layer.Layer<Lab>,
  ) {}

  get unit() {
    return unitOf(settingsWith({ adapter: this.adapter }))
  }

  run<A, E>(work: (lab: Lab["Type"]) => Effect.Effect<A, E, Scope.Scope>) {
    const append = (event: WorkEvent) => Effect.sync(() => (this.events.push(event), { questions: [] }))
    const needs = Layer.mergeAll(workspaceAt(this.project.root), maskerMemory(), Layer.mock(WorkLedger, { append }))
    const logger = Logger.make(({ message }) => this.logged.push(String(message)))
    return Effect.flatMap(Lab, work).pipe(
      Effect.scoped,
      Effect.provide(this.fake ?? Layer.provide(LabLive, needs)),
      Effect.provide(Logger.replace(Logger.defaultLogger, logger)),
      Effect.runPromise,
    )
  }

  /** Runs `work` while the side is up. */
  use<A>(work: (target: Target) => A | Promise<A>, side: Side = "legacy") {
    return this.run((lab) => Effect.flatMap(lab.acquire(this.unit, side), (up) => Effect.promise(async () => work(up))))
  }

  /** Why the side does not come up. */
  refusal = (side: Side = "legacy") => this.run((lab) => Effect.flip(lab.acquire(this.unit, side)))

  version = () => this.run((lab) => lab.version(this.unit))
}

export const textAt = async (url: string) => String((await call(url)).body)

export const sh = (script: string) => ["sh", "-c", script]

/** A service that answers with the text of /tmp/state. */
export const APP = {
  setup: [sh("printf empty > /tmp/state")],
  command: sh("exec socat TCP-LISTEN:$PORT,bind=127.0.0.1,fork,reuseaddr 'EXEC:sh legacy/answer.sh'"),
  port: 8080,
  health: { path: "/" },
}

/** Writes the lab `demo`, which needs no runtime. */
export function writeLab(project: Project, manifest: object = {}) {
  project.write("labs/demo/legacy/answer.sh", fs.readFileSync(new URL("samples/answer.sh", import.meta.url)))
  const whole = { version: 1, files: ["legacy/**"], services: { app: APP }, ...manifest }
  project.write("labs/demo/lab.json", JSON.stringify(whole))
}

export function labBench(manifest: object = {}, target: object = {}) {
  const bench = new Workbench({ legacy: { lab: "demo", ...target } })
  writeLab(bench.project, manifest)
  return bench
}
