import type { FixtureDiff } from "../../kernel/model/findings.ts"
import type { Segment } from "../../kernel/model/fixture-set.ts"
import { isTombstone } from "../../kernel/model/fixture.ts"
import type { Report } from "../../kernel/model/report.ts"
import { verdictJson } from "../../kernel/model/verdict.ts"
import { counterexamplePage } from "../render/counterexample.ts"
import { type DiffFile, diffIndexPage } from "../render/diff-index.ts"
import { type Outcome, segmentDiffPage } from "../render/diffs.ts"
import { normalizationPage } from "../render/normalization.ts"
import { replayRecipe } from "../render/recipe.ts"
import { BUNDLE_VERSION, FILES, segmentFiles } from "./layout.ts"

/** The text files of one bundle, by name. */
export interface Pages {
  /** Takes note of a segment, and gives its file under diffs/ if it has differences. */
  readonly ofSegment: (segment: Segment, diffs: ReadonlyArray<FixtureDiff>) => Array<[string, string]>
  readonly ofReport: (report: Report) => Array<[string, string]>
}

/** Bodies keyed by id have as many fields as fixtures, and memory has to stay flat. */
const MAX_SUSPECT_FIELDS = 1000
const OTHER_FIELDS = "(other fields)"

const documentOf = (fields: object): string => `${JSON.stringify({ version: BUNDLE_VERSION, ...fields }, null, 2)}\n`

export const makePages = (): Pages => {
  const diffFiles: Array<DiffFile> = []
  const suspicions = new Map<string, { field: string; kind: string; values: number }>()

  const suspect = (place: string, kind: string): void => {
    const general = place.replace(/\[\d+\]/g, "[*]")
    const field = suspicions.has(general) || suspicions.size < MAX_SUSPECT_FIELDS ? general : OTHER_FIELDS
    const known = suspicions.get(field)
    if (known === undefined) suspicions.set(field, { field, kind, values: 1 })
    else known.values++
  }

  return {
    ofSegment: ({ index, entries }, diffs) => {
      for (const entry of entries) {
        if (!isTombstone(entry)) for (const mask of entry.masks) if (mask.doubtful) suspect(mask.field, mask.kind)
      }
      if (diffs.length === 0) return []
      const { diffs: name, answers } = segmentFiles(index)
      const outcomes = new Map<Outcome, number>()
      for (const { outcome } of diffs) outcomes.set(outcome, (outcomes.get(outcome) ?? 0) + 1)
      diffFiles.push({ name, outcomes })
      return [[name, segmentDiffPage(index, diffs, answers)]]
    },
    ofReport: (report) => [
      [FILES.verdict, verdictJson(report.verdict)],
      [FILES.counterexample, counterexamplePage(report, diffFiles.length)],
      [FILES.normalization, normalizationPage(report, [...suspicions.values()])],
      [FILES.recipe, replayRecipe(report.verdict)],
      [FILES.diffIndex, diffIndexPage(report, diffFiles)],
      [FILES.basis, documentOf(report.basis)],
      [FILES.lab, documentOf({ labVersion: report.basis.set?.labVersion, ...report.lab })],
    ],
  }
}
