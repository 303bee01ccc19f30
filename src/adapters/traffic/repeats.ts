import { hash } from "node:crypto"

/** A Bloom filter of at most 16 MiB. It says whether it may have been given an id before: rarely wrong below millions of ids. */
export const repeatFilter = (fileBytes: number): ((id: string) => boolean) => {
  const bits = new Uint8Array(Math.min(1 << 24, 4 * fileBytes))
  return (id) => {
    const digest = hash("sha256", id, "binary")
    let seen = true
    for (let at = 0; at < 24; at += 4) {
      const byte =
        ((digest.charCodeAt(at) << 16) | (digest.charCodeAt(at + 1) << 8) | digest.charCodeAt(at + 2)) % bits.length
      const bit = 1 << (digest.charCodeAt(at + 3) & 7)
      seen &&= (bits[byte]! & bit) !== 0
      bits[byte]! |= bit
    }
    return seen
  }
}
