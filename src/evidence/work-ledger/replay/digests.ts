import { createHash, type Hash } from "node:crypto"
import { hashOfJson } from "../../../kernel/model/hash.ts"
import type { LogSlice } from "../../../kernel/services/work-ledger.ts"
import { MerkleTree } from "../log/merkle.ts"

/** What consecutive slices of a log add up to, however they were cut. */
export class Digests {
  readonly tree = new MerkleTree()
  readonly #tables = new Map<string, Hash>()

  add({ entries, projection }: LogSlice): void {
    for (const { hash } of entries) this.tree.add(hash)
    for (const [table, rows] of Object.entries(projection)) {
      if (rows !== "") this.#tables.set(table, (this.#tables.get(table) ?? createHash("sha256")).update(rows))
    }
  }

  /** The cycle hash: it covers every projected row. */
  projectionHash(): string {
    return hashOfJson(Object.fromEntries([...this.#tables].map(([table, hash]) => [table, hash.copy().digest("hex")])))
  }
}
