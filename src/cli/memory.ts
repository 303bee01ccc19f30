import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { decodeSettings } from "../adapters/config/decode.ts"
import { ObserverLive } from "../adapters/effects/observer.ts"
import { oraclesMemory } from "../adapters/oracles/memory.ts"
import { EvidenceMemory } from "../evidence/bundle/memory.ts"
import { FixtureStoreMemory } from "../evidence/fixtures/memory.ts"
import { normalizationLedgerMemory } from "../evidence/normalization/memory.ts"
import { WorkLedgerMemory } from "../evidence/work-ledger/memory.ts"
import type { Side } from "../kernel/model/exchange.ts"
import { type Failure, type InvalidInput, StorageFailed } from "../kernel/model/failure.ts"
import { sha256 } from "../kernel/model/hash.ts"
import type { Services } from "../kernel/services/all.ts"
import { Workspace } from "../kernel/services/workspace.ts"
import type { HarnessConfig } from "../kernel/settings/settings.ts"
import { maskerMemory } from "../lab/masking/memory.ts"
import { makeMemoryRecorder } from "../lab/recorder/memory.ts"
import { replayerMemory, type Responder } from "../lab/replay/memory.ts"
import { labMemory } from "../lab/runtime/memory.ts"
import { vaultMemory } from "../lab/vault/memory.ts"

/** A workspace with no folder. Its candidate's hash never changes. */
export const workspaceMemory = (config: HarnessConfig): Layer.Layer<Workspace, InvalidInput> =>
  Layer.effect(
    Workspace,
    Effect.map(decodeSettings(config), (settings) => ({
      root: ".",
      settings,
      author: Effect.succeed("memory"),
      candidateHash: () => Effect.succeed(sha256("memory")),
      candidateStamps: () => Effect.succeed(new Map()),
      local: new StorageFailed({ action: "keep local files", cause: "the workspace is in memory" }),
    })),
  )

/** Every service in memory, with the two sides as functions. Nothing touches a disk or a socket. */
export const memoryLayer = (
  config: HarnessConfig,
  sides: Readonly<Record<Side, Responder>>,
): Layer.Layer<Services, Failure> =>
  Layer.mergeAll(
    labMemory(),
    makeMemoryRecorder((request) => sides.legacy(request)).layer,
    replayerMemory(sides),
    maskerMemory(),
    vaultMemory(),
    ObserverLive,
    oraclesMemory(),
    FixtureStoreMemory,
    normalizationLedgerMemory(),
    EvidenceMemory,
    WorkLedgerMemory,
  ).pipe(Layer.provideMerge(workspaceMemory(config)))
