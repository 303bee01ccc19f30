import { hash } from "node:crypto"
import { hexOf } from "../../../kernel/model/hash.ts"

const leaf = Buffer.alloc(33, 0)
const node = Buffer.alloc(65, 1)

const leafHash = (digest: string): string => {
  leaf.write(digest, 1, "hex")
  return hash("sha256", leaf)
}

const nodeHash = (left: string, right: string): string => {
  node.write(left, 1, "hex")
  node.write(right, 33, "hex")
  return hash("sha256", node)
}

/** An RFC 6962 tree whose leaves are the 32 bytes of each entry's hash. It keeps only its right edge. */
export class MerkleTree {
  size: number
  /** The roots of its complete subtrees, largest first: one for each set bit of `size`. */
  readonly frontier: Array<string>

  constructor(size = 0, frontier: ReadonlyArray<string> = []) {
    this.size = size
    this.frontier = [...frontier]
  }

  add(entryHash: string): void {
    let carried = leafHash(hexOf(entryHash))
    for (let rest = this.size++; rest % 2 === 1; rest = (rest - 1) / 2) {
      carried = nodeHash(this.frontier.pop()!, carried)
    }
    this.frontier.push(carried)
  }

  root(): string {
    return this.size === 0 ? hash("sha256", "") : this.frontier.reduceRight((right, left) => nodeHash(left, right))
  }
}
