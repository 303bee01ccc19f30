import { readFile } from "node:fs/promises"
import pg from "pg"
import { addressOf } from "./environment.ts"

export type Transaction = pg.PoolClient

export const pool: pg.Pool = new pg.Pool({ connectionString: `postgres://orders@${addressOf("POSTGRES")}/postgres` })

export const runScript = async (name: string): Promise<unknown> =>
  pool.query(await readFile(new URL(name, import.meta.url), "utf8"))

export const transaction = async <A>(work: (tx: Transaction) => Promise<A>): Promise<A> => {
  const tx = await pool.connect()
  try {
    await tx.query("BEGIN")
    const result = await work(tx)
    await tx.query("COMMIT")
    return result
  } catch (cause) {
    await tx.query("ROLLBACK")
    throw cause
  } finally {
    tx.release()
  }
}
