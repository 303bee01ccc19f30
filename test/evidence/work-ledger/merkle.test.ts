import { createHash } from "node:crypto"
import { expect, it } from "vitest"
import { MerkleTree } from "../../../src/evidence/work-ledger/log/merkle.ts"
import { hexOf, sha256 } from "../../../src/kernel/model/hash.ts"

const digest = (...parts) => createHash("sha256").update(Buffer.concat(parts)).digest()

/** The recursive definition of RFC 6962, section 2.1. */
function treeHash(leaves) {
  if (leaves.length === 0) return digest()
  if (leaves.length === 1) return digest(Buffer.of(0), leaves[0])
  const split = 2 ** Math.floor(Math.log2(leaves.length - 1))
  return digest(Buffer.of(1), treeHash(leaves.slice(0, split)), treeHash(leaves.slice(split)))
}

it("has RFC 6962's root at every size, also when it is taken up again from its frontier", () => {
  const leaves = []
  let tree = new MerkleTree()
  for (let size = 0; size <= 70; size++) {
    expect(tree.root()).toBe(treeHash(leaves).toString("hex"))
    const hash = sha256(String(size))
    leaves.push(Buffer.from(hexOf(hash), "hex"))
    tree = new MerkleTree(tree.size, tree.frontier)
    tree.add(hash)
  }
})
