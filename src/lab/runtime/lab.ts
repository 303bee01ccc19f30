import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as RcMap from "effect/RcMap"
import { InvalidInput } from "../../kernel/model/failure.ts"
import { Lab } from "../../kernel/services/lab.ts"
import { Masker } from "../../kernel/services/masker.ts"
import { WorkLedger } from "../../kernel/services/work-ledger.ts"
import { Workspace } from "../../kernel/services/workspace.ts"
import type { Cache } from "./engines/runtimes.ts"
import { hooksOf } from "./hooks.ts"
import { localTarget } from "./local-target.ts"
import { allowedUrl } from "./url.ts"

type Needs = Workspace | Masker | WorkLedger

/** The version of a legacy that is no lab and declares none. */
export const UNVERSIONED = "unversioned"

/** Decision logic has no address, and this name can never resolve. */
const NOWHERE = "http://decide.invalid"

/** What a lab's manifest settles, and would silently overrule. */
const NOT_FOR_LABS = ["env", "cwd", "health", "ca", "uses", "version"]

/** With a `cache`, each lab is booted anew from the runtimes built there. */
export const labLayer = (cache?: Cache): Layer.Layer<Lab, never, Needs> =>
  Layer.scoped(
    Lab,
    Effect.gen(function* () {
      const context = Context.pick(Workspace, Masker, WorkLedger)(yield* Effect.context<Needs>())
      // Both sides of a run share one instance of a lab.
      const labs = yield* RcMap.make({
        lookup: (name: string) =>
          Effect.flatMap(
            Effect.promise(() => import("./stack/target.ts")),
            ({ openLab }) => openLab(name, cache),
          ),
      })
      return Lab.of({
        acquire: (unit, side) =>
          Effect.gen(function* () {
            const settings = unit.adapterSettings[side]
            const { url, lab, decide, uses } = settings
            if (decide !== undefined) {
              const manifest = { kind: "decide", module: decide }
              return { unit, side, url: NOWHERE, addresses: {}, manifest, ...hooksOf(side, [], new Map()) }
            }
            if (lab !== undefined) {
              const stray = NOT_FOR_LABS.find((key) => key in settings)
              if (stray === undefined) return (yield* RcMap.get(labs, lab)).target(unit, side)
              return yield* new InvalidInput({
                problem: `\`${side}.${stray}\` has no effect on a lab.`,
                next: `Take it out of harness.config.ts: labs/${lab}/lab.json says how the lab runs.`,
              })
            }
            const allowed =
              url === undefined ? undefined : yield* allowedUrl(side, url, unit.adapterSettings.allowHosts)
            const borrowed = uses === undefined ? undefined : yield* RcMap.get(labs, uses)
            return yield* localTarget(unit, side, allowed, borrowed)
          }).pipe(Effect.provide(context)),
        version: ({ adapterSettings: { legacy } }) =>
          Effect.gen(function* () {
            if (legacy.lab === undefined) return legacy.version ?? UNVERSIONED
            const { loadStack } = yield* Effect.promise(() => import("./stack/stack.ts"))
            return (yield* loadStack(Context.get(context, Workspace).root, legacy.lab)).digest
          }),
      })
    }),
  )

export const LabLive = labLayer()
