import * as Effect from "effect/Effect"
import type { Sealed } from "../log/entry.ts"
import { MerkleTree } from "../log/merkle.ts"
import type { Database, Insertion, Query } from "./database.ts"
import { project } from "./projector.ts"
import { type Rows, TABLES } from "./tables.ts"

/** Consecutive entries, projected and encoded, so that no such work is done under the lock. */
export interface Batch {
  readonly hashes: ReadonlyArray<string>
  readonly insertions: ReadonlyArray<Insertion>
}

export const prepare = ({ encode }: Database, entries: ReadonlyArray<Sealed>): Batch => {
  const rows = project(entries)
  return {
    hashes: entries.map(({ hash }) => hash),
    insertions: TABLES.flatMap((table) => {
      const added = rows[table.name as keyof Rows]
      return added.length === 0 ? [] : [{ table, parameters: encode(table, added) }]
    }),
  }
}

/** The end of a tenant's log, which no other writer can move until the transaction ends. */
export interface LogEnd {
  readonly size: number
  /** Adds the entries that follow position `size`, with their projection and the new Merkle root. */
  readonly extend: (batch: Batch) => Query<void>
}

/** Call it inside `writing`. */
export const lockLog = ({ sql, dialect, insert }: Database, tenant: string): Query<LogEnd> =>
  Effect.gen(function* () {
    const [head] = yield* sql<{ size: number; frontier: string }>`
      INSERT INTO work_heads VALUES (${tenant}, 0, '[]', ${new MerkleTree().root()})
      ON CONFLICT (tenant) DO UPDATE SET size = work_heads.size
      RETURNING size, frontier, ${sql.literal(dialect.lockDeadline)}`
    const tree = new MerkleTree(head!.size, JSON.parse(head!.frontier))
    return {
      size: tree.size,
      extend: ({ hashes, insertions }) =>
        Effect.gen(function* () {
          yield* insert(tenant, insertions)
          for (const hash of hashes) tree.add(hash)
          yield* sql`
            UPDATE work_heads
            SET size = ${tree.size}, frontier = ${JSON.stringify(tree.frontier)}, merkle_root = ${tree.root()}
            WHERE tenant = ${tenant}`
        }),
    }
  })
