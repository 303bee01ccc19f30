import { afterAll, beforeAll, describe } from "vitest"
import { type Postgres, startPostgres } from "../../support/postgres.ts"
import { liveWorkLedger } from "../../support/work-ledger.ts"
import { workLedgerContract } from "./contract/work-ledger.ts"

let postgres: Postgres
beforeAll(async () => void (postgres = await startPostgres()))
afterAll(() => postgres.stop())

describe("on PostgreSQL", () => {
  // One database, so that each test also shows that it sees no other tenant.
  let tenants = 0
  workLedgerContract(() => liveWorkLedger({ workLedger: { url: postgres.url, tenant: `tenant-${++tenants}` } }))
})
