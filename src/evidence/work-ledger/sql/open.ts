import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { pathToFileURL } from "node:url"
import type { WorkLedgerUnavailable } from "../../../kernel/model/failure.ts"
import type { Address } from "../address.ts"
import type { Database } from "./database.ts"
import { makeStore, type Store, unavailable } from "./store.ts"

const loadSqlite = (): Promise<typeof import("./sqlite.ts")> => {
  // The driver finds its libc in a diagnostic report, for which Node would look up the name of each open socket's peer.
  Object.assign(process.report, { excludeNetwork: true })
  return import("./sqlite.ts")
}

/** Loads only the driver that the address needs. */
export const openDatabase = ({ kind, url }: Address): Effect.Effect<Database, SqlError, Scope.Scope> =>
  Effect.flatten(
    Effect.promise(async () =>
      kind === "postgres"
        ? (await import("./postgres.ts")).openPostgres(url)
        : (await loadSqlite()).openSqlite(url === ":memory:" ? url : pathToFileURL(url).href),
    ),
  )

export const openStore = (address: Address, tenant: string): Effect.Effect<Store, WorkLedgerUnavailable, Scope.Scope> =>
  openDatabase(address).pipe(
    Effect.mapError(unavailable(address.name)),
    Effect.flatMap((database) => makeStore(database, tenant, address.name)),
  )
