import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { workspaceLayer } from "../adapters/config/workspace.ts"
import { withDecisions } from "../adapters/decisions/replayer.ts"
import { ObserverLive } from "../adapters/effects/observer.ts"
import { OraclesLive } from "../adapters/oracles/oracles.ts"
import { EvidenceLive } from "../evidence/bundle/evidence.ts"
import { FixtureStoreLive } from "../evidence/fixtures/store.ts"
import { NormalizationLedgerLive } from "../evidence/normalization/ledger.ts"
import { WorkLedgerLive } from "../evidence/work-ledger/live.ts"
import type { Failure } from "../kernel/model/failure.ts"
import type { Services } from "../kernel/services/all.ts"
import { Workspace } from "../kernel/services/workspace.ts"
import { findUnit, type Unit } from "../kernel/settings/unit.ts"
import { MaskerLive } from "../lab/masking/masker.ts"
import { RecorderLive } from "../lab/recorder/recorder.ts"
import { ReplayerHttp } from "../lab/replay/replayer.ts"
import { LabLive } from "../lab/runtime/lab.ts"
import { VaultLive } from "../lab/vault/vault.ts"
import { LabInTurns } from "./turns.ts"

/** With `runner` in the configuration, workers replay. Without it, none of that code loads. */
const RunnerConfigured = Layer.unwrapEffect(
  Effect.gen(function* () {
    if ((yield* Workspace).settings.runner === undefined) return Layer.empty
    return (yield* Effect.promise(() => import("./fleet.ts"))).RunnerFleet
  }),
)

/** The real layer of every service, for the workspace that holds the folder `start`. */
export const liveLayer = (start?: string): Layer.Layer<Services, Failure> =>
  Layer.mergeAll(Layer.provide(LabInTurns, LabLive), RecorderLive, ObserverLive, OraclesLive, RunnerConfigured).pipe(
    Layer.provideMerge(withDecisions(ReplayerHttp)),
    Layer.provideMerge(Layer.mergeAll(FixtureStoreLive, EvidenceLive, NormalizationLedgerLive)),
    Layer.provideMerge(Layer.mergeAll(MaskerLive, VaultLive, WorkLedgerLive)),
    Layer.provideMerge(workspaceLayer(start)),
  )

/** The unit that a command's arguments name. */
export const unitNamed = (given: {
  readonly adapter: string
  readonly unit: string
}): Effect.Effect<Unit, Failure, Workspace> =>
  Effect.flatMap(Workspace, ({ settings }) => findUnit(settings, given.adapter, given.unit))
