import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Lab } from "../../kernel/services/lab.ts"
import { Masker } from "../../kernel/services/masker.ts"
import { WorkLedger } from "../../kernel/services/work-ledger.ts"
import { Workspace } from "../../kernel/services/workspace.ts"
import { allowedUrl } from "./allowlist.ts"
import { hooksOf } from "./hooks.ts"
import { localTarget } from "./local-target.ts"

type Needs = Workspace | Masker | WorkLedger

/** The version of a legacy that is no lab and declares none. */
export const UNVERSIONED = "unversioned"

/** Decision logic has no address, and this name can never resolve. */
const NOWHERE = "http://decide.invalid"

export const LabLive: Layer.Layer<Lab, never, Needs> = Layer.scoped(
  Lab,
  Effect.gen(function* () {
    const context = Context.pick(Workspace, Masker, WorkLedger)(yield* Effect.context<Needs>())
    return Lab.of({
      acquire: (unit, side) =>
        Effect.gen(function* () {
          const { url, decide } = unit.adapterSettings[side]
          if (decide !== undefined) {
            const manifest = { kind: "decide", module: decide }
            return { unit, side, url: NOWHERE, addresses: {}, manifest, ...hooksOf(side, [], new Map()) }
          }
          const allowed = url === undefined ? undefined : yield* allowedUrl(side, url, unit.adapterSettings.allowHosts)
          return yield* localTarget(unit, side, allowed, undefined)
        }).pipe(Effect.provide(context)),
      version: (unit) => Effect.succeed(unit.adapterSettings.legacy.version ?? UNVERSIONED),
    })
  }),
)
