import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import type { Failure } from "../../kernel/model/failure.ts"
import type { WorkOverview } from "../../kernel/model/work-overview.ts"
import { WorkLedger } from "../../kernel/services/work-ledger.ts"
import { Workspace } from "../../kernel/services/workspace.ts"
import { unitsOf } from "../../kernel/settings/unit.ts"
import { adapterView, type AdapterView } from "./adapter-view.ts"
import { type Checkout, currentInputs } from "./current.ts"

export const WINDOW_DAYS = 7

/** What `harness report` and `/metrics` show. It holds no author, and no recorded value. */
export interface ProgramView {
  readonly generatedAt: string
  /** Where the window of every rate, duration and boot starts. */
  readonly since: string
  readonly adapters: ReadonlyArray<AdapterView>
  readonly labBoots: WorkOverview["labBoots"]
}

/** Every adapter that is configured or in the work-ledger, or `only` that one. */
export const programView = (only?: string): Effect.Effect<ProgramView, Failure, Checkout | WorkLedger> =>
  Effect.gen(function* () {
    const configured = new Map(Object.entries((yield* Workspace).settings.adapters))
    const now = yield* Clock.currentTimeMillis
    const since = new Date(now - Duration.toMillis(Duration.days(WINDOW_DAYS))).toISOString()
    const { adapters: overviews, labBoots } = yield* (yield* WorkLedger).overview(since)
    const logged = new Map(overviews.map((each) => [each.adapter, each]))
    const names = [...new Set([...configured.keys(), ...logged.keys()])].filter((name) => name === (only ?? name))
    const adapters = yield* Effect.forEach(names.sort(), (adapter) => {
      const settings = configured.get(adapter)
      return Effect.map(currentInputs(settings ? unitsOf(adapter, settings) : []), (current) =>
        adapterView({ adapter, logged: logged.get(adapter), settings, current, labBoots, now }),
      )
    })
    return { generatedAt: new Date(now).toISOString(), since, adapters, labBoots }
  })
