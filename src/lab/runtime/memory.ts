import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Side } from "../../kernel/model/exchange.ts"
import { targetDown } from "../../kernel/model/unverifiable.ts"
import { Lab } from "../../kernel/services/lab.ts"
import { allowedUrl } from "./url.ts"
import { exitedWith } from "./child.ts"
import { hooksOf, type Run } from "./hooks.ts"
import { UNVERSIONED } from "./lab.ts"

/** Read on every call, so a test may change it as it goes. */
export interface LabScript {
  version?: string
  addresses?: Readonly<Record<string, string>>
  /** The side that fails to start. */
  down?: Side | undefined
  /** When set, each target has a reset hook. */
  onReset?: (side: Side) => void
  /** Gives the exit code of a job that the target declares. 0 when left out. */
  onJob?: (side: Side, name: string) => number
  /** Holds each side for as long as it is up. */
  acquired?: Array<Side>
}

const scripted = (work: () => number | void): Run =>
  Effect.sync(() => ({ ...exitedWith(work() ?? 0), output: "", timedOut: false }))

/** A Lab that starts nothing. */
export const labMemory = (script: LabScript = {}): Layer.Layer<Lab> =>
  Layer.succeed(Lab, {
    acquire: (unit, side) =>
      Effect.gen(function* () {
        const { url = `http://${side}.invalid`, jobs = {} } = unit.adapterSettings[side]
        if (url === unit.adapterSettings[side].url) yield* allowedUrl(side, url, unit.adapterSettings.allowHosts)
        if (script.down === side) return yield* targetDown(side, { detail: `The ${side} was told to be down.` })
        yield* Effect.acquireRelease(
          Effect.sync(() => script.acquired?.push(side)),
          () => Effect.sync(() => script.acquired?.splice(script.acquired.indexOf(side), 1)),
        )
        const hooks = hooksOf(
          side,
          script.onReset === undefined ? [] : [scripted(() => void script.onReset?.(side))],
          new Map(Object.keys(jobs).map((name) => [name, scripted(() => script.onJob?.(side, name))])),
        )
        return { unit, side, url, addresses: script.addresses ?? {}, manifest: { kind: "memory" }, ...hooks }
      }),
    version: (unit) => Effect.sync(() => script.version ?? unit.adapterSettings.legacy.version ?? UNVERSIONED),
  })
