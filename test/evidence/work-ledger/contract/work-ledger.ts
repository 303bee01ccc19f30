import { gateContract } from "./gate.ts"
import { logContract } from "./log.ts"
import type { Fresh } from "./subject.ts"
import { triageContract } from "./triage.ts"

/** What every layer of the WorkLedger service does. */
export function workLedgerContract(fresh: Fresh) {
  logContract(fresh)
  gateContract(fresh)
  triageContract(fresh)
}
