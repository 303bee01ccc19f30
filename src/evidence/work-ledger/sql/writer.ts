import * as Effect from "effect/Effect"
import type { Sealed } from "../log/entry.ts"
import { MerkleTree } from "../log/merkle.ts"
import type { Batch, Database, Query } from "./database.ts"
import { project } from "./projector.ts"
import { type Rows, TABLES } from "./tables.ts"

/** Adds the entries to `tree`, that of the log which they continue. */
export const prepare = ({ encode }: Database, tree: MerkleTree, entries: ReadonlyArray<Sealed>): Batch => {
  const after = tree.size
  for (const { hash } of entries) tree.add(hash)
  const rows = project(entries)
  return {
    after,
    head: [tree.size, JSON.stringify(tree.frontier), tree.root()],
    insertions: TABLES.flatMap((table) => {
      const added = rows[table.name as keyof Rows]
      return added.length === 0 ? [] : [{ table, parameters: encode(table, added) }]
    }),
  }
}

interface Head {
  readonly size: number
  readonly frontier: string
}

const treeOf = ([head]: ReadonlyArray<Head>): MerkleTree =>
  head === undefined ? new MerkleTree() : new MerkleTree(head.size, JSON.parse(head.frontier))

/** The stored tree of a tenant's log. */
export const logTree = ({ sql }: Database, tenant: string): Query<MerkleTree> =>
  Effect.map(sql<Head>`SELECT size, frontier FROM work_heads WHERE tenant = ${tenant}`, treeOf)

/** `logTree`, which no other writer can then move until the transaction ends. Call it inside `writing`. */
export const lockLog = ({ sql, dialect }: Database, tenant: string): Query<MerkleTree> =>
  Effect.map(
    sql<Head>`
      INSERT INTO work_heads VALUES (${tenant}, 0, '[]', ${new MerkleTree().root()})
      ON CONFLICT (tenant) DO UPDATE SET size = work_heads.size
      RETURNING size, frontier, ${sql.literal(dialect.lockDeadline)}`,
    treeOf,
  )
