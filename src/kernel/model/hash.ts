import canonicalize from "canonicalize"
import { hash } from "node:crypto"

/** `sha256:` and 64 hex digits. */
export type Hash = `sha256:${string}`

export const sha256 = (data: string | Uint8Array): Hash => `sha256:${hash("sha256", data)}`

/** RFC 8785 canonical JSON. */
export const canonicalJson = (value: unknown): string =>
  // The package is CommonJS, and its declarations describe an ES default export.
  (canonicalize as unknown as (input: unknown) => string)(value)

export const hashOfJson = (value: unknown): Hash => sha256(canonicalJson(value))

export const hexOf = (digest: string): string => digest.slice("sha256:".length)
