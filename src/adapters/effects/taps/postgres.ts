import { randomBytes } from "node:crypto"
import pg from "pg"
import type { RowChange, Tap } from "../../../kernel/model/tap.ts"
import { NULL } from "../columns.ts"
import { isCompared, isWatched, type TableChoice } from "../rows.ts"
import type { Server } from "../server.ts"
import { fullIdentityAdvice, readCatalog, requireLoggedTables } from "./postgres-catalog.ts"
import { type Decoded, decodeChange } from "./postgres-decoding.ts"

/** Values are spelled by the session that decodes them. */
const SESSION = `SET TimeZone = 'UTC'; SET DateStyle = 'ISO'; SET bytea_output = 'hex'; SET extra_float_digits = 3;
  SET synchronous_commit = 'local'`

const POSITION =
  "SELECT pg_current_wal_insert_lsn()::text AS position, pg_current_wal_flush_lsn() < pg_current_wal_insert_lsn() AS behind"

/** Decoding stops where the log is flushed, which an asynchronous commit may be past. Committing a marker flushes it. */
const MARKER = "SELECT pg_logical_emit_message(true, 'parity-harness', '')"

const CHANGES =
  "SELECT data FROM pg_logical_slot_get_changes($1, NULL, NULL, 'include-xids', '0', 'skip-empty-xacts', '1')"

/** Decodes the write-ahead log through a temporary slot, which the server drops with the connection. */
export const postgresTap = (server: Server, database: string, choice: TableChoice): Tap => ({
  attach: async (sink) => {
    const { host, port, user, password, tls } = server
    const client = new pg.Client({
      host,
      port,
      user,
      password,
      database,
      ssl: tls ?? false,
      application_name: "parity-harness",
    })
    sink.defer(() => client.end())
    client.on("error", sink.lost)
    await client.connect()
    await client.query(SESSION)
    const level = (await client.query<{ wal_level: string }>("SHOW wal_level")).rows[0]!.wal_level
    if (level !== "logical") throw new Error(`wal_level is ${level}, which hides changes. Set it to 'logical'`)
    let catalog = await readCatalog(client)
    requireLoggedTables(catalog, choice)
    const slot = `parity_harness_${randomBytes(8).toString("hex")}`
    await client.query("SELECT pg_create_logical_replication_slot($1, 'test_decoding', true)", [slot])

    const changesOf = ({ tables, operation, before, after }: Decoded): Array<RowChange> => {
      const changes = new Map<string, RowChange>()
      for (const logged of tables) {
        // A table that is gone again was somebody's scratch space.
        const table = catalog.tables.get(logged)
        if (table === undefined || !isWatched(choice, table.name)) continue
        if (before === undefined && (operation === "UPDATE" || operation === "DELETE")) {
          if (isCompared(choice, table.name)) sink.blind(fullIdentityAdvice([table]))
          continue
        }
        // The old row is logged without its nulls.
        const whole =
          before &&
          Object.fromEntries(
            (after ? Object.keys(after) : table.columns).map((column) => [column, before[column] ?? NULL]),
          )
        changes.set(table.name, { table: table.name, key: table.key, before: whole, after })
      }
      return [...changes.values()]
    }

    let decodedTo = ""
    return {
      flush: async () => {
        const { position, behind } = (await client.query<{ position: string; behind: boolean }>(POSITION)).rows[0]!
        if (position === decodedTo) return
        if (behind) await client.query(MARKER)
        const { rows } = await client.query<{ data: string }>(CHANGES, [slot])
        let pending: Array<RowChange> = []
        let fresh = false
        for (const { data } of rows) {
          const decoded = decodeChange(data, catalog.baseTypes)
          if (decoded !== undefined) {
            if (!fresh && decoded.tables.some((logged) => !catalog.tables.has(logged))) {
              catalog = await readCatalog(client)
              fresh = true
            }
            pending.push(...changesOf(decoded))
          } else if (data === "COMMIT") {
            if (pending.length > 0) sink.transaction(pending)
            pending = []
          } else if (data !== "BEGIN" && !data.startsWith("message:"))
            sink.blind("a line of the log could not be decoded")
        }
        decodedTo = position
      },
    }
  },
})
