import type { Evidence } from "./evidence.ts"
import type { FixtureStore } from "./fixture-store.ts"
import type { Lab } from "./lab.ts"
import type { Masker } from "./masker.ts"
import type { NormalizationLedger } from "./normalization-ledger.ts"
import type { Observer } from "./observer.ts"
import type { Oracles } from "./oracles.ts"
import type { Recorder } from "./recorder.ts"
import type { Replayer } from "./replayer.ts"
import type { Vault } from "./vault.ts"
import type { WorkLedger } from "./work-ledger.ts"
import type { Workspace } from "./workspace.ts"

/** What the stages are written against. */
export type Services =
  | Evidence
  | FixtureStore
  | Lab
  | Masker
  | NormalizationLedger
  | Observer
  | Oracles
  | Recorder
  | Replayer
  | Vault
  | WorkLedger
  | Workspace
