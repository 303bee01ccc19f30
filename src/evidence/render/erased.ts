import type { Verdict } from "../../kernel/model/verdict.ts"
import { plural } from "../../kernel/model/text.ts"
import { page, prose } from "./markdown.ts"
import { statusLine } from "./status-line.ts"

interface Erased {
  readonly erasedAt: string
  readonly reason: string
  readonly removed: ReadonlyArray<string>
}

export const erasureSentence = ({ erasedAt, reason, removed }: Erased): string =>
  `An erasure on ${erasedAt.slice(0, 10)} (${reason}) removed ${plural(removed.length, "file")}.`

/** Stands before what an erasure left of a bundle. */
export const erasedPage = (verdict: Verdict, erasures: ReadonlyArray<Erased>): string =>
  page([
    ["# Data was erased from this bundle", `The verdict was ${prose(statusLine(verdict))}`],
    erasures.map((erasure) => `- ${prose(erasureSentence(erasure))}`),
    ["It can no longer be reproduced."],
  ])
