import ZongJi, { type AnyBinlogEvent, type RotateEvent } from "@vlasky/zongji"
import mysql, { type Connection } from "mysql2/promise"
import { randomInt } from "node:crypto"
import { isIP } from "node:net"
import type { Tap } from "../../../kernel/model/tap.ts"
import { requireTables, type TableChoice } from "../rows.ts"
import type { Server } from "../server.ts"
import { readCatalog, requireFullBinlog, select } from "./mysql-catalog.ts"
import { BinlogReader } from "./mysql-events.ts"
import { Progress } from "./progress.ts"

interface Position {
  readonly filename: string
  readonly position: number
}

const endOfLog = async (connection: Connection): Promise<Position> => {
  const last = (await select<"Log_name" | "File_size">(connection, "SHOW BINARY LOGS")).at(-1)!
  return { filename: last.Log_name, position: Number(last.File_size) }
}

const fileNumber = ({ filename }: Position): number => Number(filename.slice(filename.lastIndexOf(".") + 1))

const isAtLeast = (at: Position | undefined, wanted: Position): boolean =>
  at !== undefined && (fileNumber(at) - fileNumber(wanted) || at.position - wanted.position) >= 0

const after = (event: AnyBinlogEvent, at: Position | undefined): Position | undefined => {
  if (event.getEventName() === "rotate") {
    const { binlogName, position } = event as RotateEvent
    return { filename: binlogName, position }
  }
  // An event that is not in the file has no position, nor has one inside a MariaDB transaction.
  return at && { ...at, position: Math.max(at.position, event.nextPosition) }
}

/** Reads a MySQL or MariaDB binlog as a replica would. */
export const mysqlTap = (server: Server, database: string, choice: TableChoice): Tap => ({
  attach: async (sink) => {
    const progress = new Progress()
    const fail = (cause: unknown): void => {
      progress.fail(cause)
      sink.lost(cause)
    }
    const { host, port, user, password, tls } = server
    // Given an address, the driver would check the certificate against the name localhost.
    if (tls && isIP(host)) throw new Error("with TLS, `url` needs the host name that the certificate has")
    const options = { host, port, user, password, ssl: tls && { ...tls, verifyIdentity: true } }
    const connection = await mysql.createConnection({ ...options, database })
    sink.defer(() => connection.destroy())
    connection.on("error", fail)
    await requireFullBinlog(connection, database)
    const start = await endOfLog(connection)
    const catalog = await readCatalog(connection)
    requireTables(choice, catalog)

    const reader = new BinlogReader(database, choice, sink, catalog, () => readCatalog(connection))
    const exact = { dateStrings: true, jsonStrings: true, supportBigNumbers: true, timezone: "Z" }
    const replica = new ZongJi({ ...options, ...exact })
    sink.defer(() => new Promise<void>((stopped) => replica.once("stopped", stopped).stop()))
    let at: Position | undefined
    let reading = Promise.resolve()
    replica.on("error", fail).on("binlog", (event) => {
      reading = reading
        .then(async () => {
          await reader.read(event)
          at = after(event, at)
          progress.moved()
        })
        .catch(fail)
    })
    // The server drops the older of two replicas with one id.
    replica.start({ ...start, serverId: randomInt(2 ** 30, 2 ** 31), includeSchema: { [database]: true } })
    // The server opens every dump by naming its position.
    await progress.until(() => isAtLeast(at, start))
    return {
      flush: async () => {
        const end = await endOfLog(connection)
        await progress.until(() => isAtLeast(at, end))
      },
    }
  },
})
