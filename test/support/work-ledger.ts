import { Layer } from "effect"
import { WorkLedgerLive } from "../../src/evidence/work-ledger/live.ts"
import { scratchFolder } from "./project.ts"
import { settingsWith, workspaceAt } from "./settings.ts"

/** The live layer of a workspace whose configuration has `config` at its top. */
export const liveWorkLedger = (config = {}, root = scratchFolder()) =>
  Layer.provideMerge(WorkLedgerLive, workspaceAt(root, settingsWith({ config })))
