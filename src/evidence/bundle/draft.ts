import * as fs from "node:fs/promises"
import path from "node:path"
import type { SegmentAnswers } from "../../kernel/model/answer.ts"
import type { FixtureDiff } from "../../kernel/model/findings.ts"
import type { Segment } from "../../kernel/model/fixture-set.ts"
import type { Report } from "../../kernel/model/report.ts"
import { packLines, unpackLines } from "../fixtures/segment.ts"
import { syncFolder } from "../objects/disk.ts"
import type { SigningKey } from "../signing/key.ts"
import { decodeAnswers, encodeAnswers, preambleOf } from "./answers.ts"
import { filesOf, hashOfFile, writeHashed } from "./folder.ts"
import { BUNDLE_VERSION, FILES, FOLDERS, segmentFiles } from "./layout.ts"
import { makePages } from "./pages.ts"
import { envelopeOf } from "./seal.ts"
import { OPEN } from "./staging.ts"

/** The files of a bundle inside its staging folder. */
export interface Draft {
  readonly committed: number
  readonly recall: (segment: Segment) => Promise<SegmentAnswers>
  /** Resolves once the segment before is on disk, so that the disk and the next replay work at the same time. */
  readonly add: (segment: Segment, answers: SegmentAnswers, diffs: ReadonlyArray<FixtureDiff>) => Promise<void>
  /** Resolves when no write is under way, whether or not it failed. */
  readonly settled: () => Promise<unknown>
  /** Writes the rest and signs it all. Gives the folder, which is durable and can no longer be continued. */
  readonly close: (report: Report, key: SigningKey) => Promise<string>
}

/** Unlike `Promise.all`, leaves no write running behind a failure. */
const allWritten = async (writes: ReadonlyArray<Promise<unknown>>): Promise<void> => {
  await Promise.allSettled(writes)
  await Promise.all(writes)
}

export const openDraft = async (staging: string): Promise<Draft> => {
  let folder = path.join(staging, OPEN)
  await Promise.all(FOLDERS.map((name) => fs.mkdir(path.join(folder, name), { recursive: true })))
  const hashes = new Map<string, string>()
  const recalled = new Set<number>()
  const pages = makePages()

  const answersFile = (index: number): string => path.join(folder, segmentFiles(index).answers)
  const storedLines = async (index: number): Promise<Array<string>> =>
    unpackLines(await fs.readFile(answersFile(index)))

  // gzip's checksum is the commit mark: a file that a kill cut short does not unpack.
  const isCommitted = (index: number): Promise<boolean> =>
    storedLines(index)
      .then(preambleOf)
      .then(
        ({ version, reached }) => version === BUNDLE_VERSION && reached,
        () => false,
      )
  let committed = 0
  while (await isCommitted(committed)) committed++
  const kept = new Set(Array.from({ length: committed }, (_, index) => Object.values(segmentFiles(index))).flat())
  const removeAllBut = async (names: { has: (name: string) => boolean }): Promise<void> => {
    for (const name of await filesOf(folder)) if (!names.has(name)) await fs.rm(path.join(folder, name))
  }
  await removeAllBut(kept)

  const write = async ([name, content]: readonly [string, string | Uint8Array]): Promise<void> =>
    void hashes.set(name, await writeHashed(folder, name, content))

  const writeAnswers = async ({ index, entries }: Segment, answers: SegmentAnswers): Promise<void> => {
    const name = segmentFiles(index).answers
    // Writing a recalled file again would risk it, and would renew the window in which it can be continued.
    if (recalled.has(index)) hashes.set(name, await hashOfFile(answersFile(index)))
    else await write([name, await packLines(encodeAnswers(entries, answers))])
  }

  let writing: Promise<void> = Promise.resolve()
  const settled = (): Promise<unknown> => Promise.allSettled([writing])

  return {
    committed,
    settled,
    recall: async ({ index, entries }) => {
      recalled.add(index)
      return decodeAnswers(entries, await storedLines(index))
    },
    add: async (segment, answers, diffs) => {
      await writing
      writing = allWritten([
        writeAnswers(segment, answers),
        write([segmentFiles(segment.index).recorded, segment.packed]),
        ...pages.ofSegment(segment, diffs).map(write),
      ])
      // Its failure is reported by the next call, not as an unhandled rejection.
      void settled()
    },
    close: async (report, key) => {
      await writing
      const closed = path.join(staging, "closed")
      await fs.rename(folder, closed)
      folder = closed
      if (committed > 0) await removeAllBut(hashes)
      await allWritten(pages.ofReport(report).map(write))
      const { counterexample: _, ...verdict } = report.verdict
      await writeHashed(folder, FILES.envelope, envelopeOf(hashes, { verdict }, key))
      await allWritten([...FOLDERS, "."].map((name) => syncFolder(path.join(folder, name))))
      return folder
    },
  }
}
