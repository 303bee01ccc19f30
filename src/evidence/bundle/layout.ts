import * as Data from "effect/Data"

// The stored names. docs/evidence.md draws the layout.

export const BUNDLE_VERSION = 1

export const FILES = {
  verdict: "verdict.json",
  counterexample: "counterexample.md",
  normalization: "normalization-ledger.md",
  recipe: "replay-recipe.sh",
  lab: "lab-manifest.json",
  diffIndex: "diffs/index.md",
  basis: "fixtures/basis.json",
  envelope: "attestation.dsse.json",
} as const

export const FOLDERS = ["diffs", "fixtures"] as const

export const ARCHIVE_SUFFIX = ".tar.zst"

export interface SegmentFiles {
  readonly recorded: string
  readonly answers: string
  /** Only a segment with differences has one. */
  readonly diffs: string
}

export const segmentFiles = (index: number): SegmentFiles => {
  const number = String(index).padStart(6, "0")
  return {
    recorded: `fixtures/${number}.recorded.ndjson.gz`,
    answers: `fixtures/${number}.answers.ndjson.gz`,
    diffs: `diffs/${number}.md`,
  }
}

/** The segment that a file belongs to, if any. */
export const segmentOf = (name: string): number | undefined => {
  const number = /^(?:diffs|fixtures)\/(\d{6,})\./.exec(name)?.[1]
  return number === undefined ? undefined : Number(number)
}

export const modeOf = (name: string): number => (name === FILES.recipe ? 0o755 : 0o644)

/** A bundle that is not as it was written. `problem` is a sentence. */
export class BundleDamaged extends Data.TaggedError("BundleDamaged")<{ readonly problem: string }> {}
