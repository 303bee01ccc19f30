import { describe } from "vitest"
import { WorkLedgerMemory } from "../../../src/evidence/work-ledger/memory.ts"
import { liveWorkLedger } from "../../support/work-ledger.ts"
import { workLedgerContract } from "./contract/work-ledger.ts"

describe("in memory", () => workLedgerContract(() => WorkLedgerMemory))

describe("on SQLite", () => workLedgerContract(liveWorkLedger))
