import type { FixtureDiff } from "../../kernel/model/findings.ts"
import type { VerdictKind } from "../../kernel/model/verdict.ts"
import { plural } from "../../kernel/model/text.ts"
import { code, page } from "./markdown.ts"
import { NESTED_MARKDOWN } from "./style.ts"
import { differenceLine, exclusionText, requestLine } from "./values.ts"

/** How many characters of a value the full diffs show. The whole value is in fixtures/. */
export const DIFF_WIDTH = 200

export type Outcome = FixtureDiff["outcome"]

const OUTCOMES: Readonly<Record<Outcome, string>> = {
  diverged: "diverged",
  unjudged: "not judged",
  declared: "flipped inside the declared scope",
  "self-check": "failed the self-check",
}

export const outcomeText = (outcome: Outcome, verdict?: VerdictKind): string =>
  outcome === "diverged" && verdict === "PARITY" ? "diverged and tolerated" : OUTCOMES[outcome]

const section = ({ fixtureId, request, outcome, differences, unlisted, excluded }: FixtureDiff): Array<string> => [
  `## ${fixtureId}`,
  `Request ${requestLine(NESTED_MARKDOWN, request, 2 * DIFF_WIDTH)} ${outcomeText(outcome)}.`,
  ...differences.map((difference) => `- ${differenceLine(NESTED_MARKDOWN, difference, DIFF_WIDTH)}`),
  ...(unlisted > 0 ? [`- ${plural(unlisted, "more difference")}, not listed`] : []),
  ...excluded.map((exclusion) => `- ${exclusionText(NESTED_MARKDOWN, exclusion, DIFF_WIDTH)}`),
]

/** The file under diffs/ for one segment. `answersFile` holds the whole answers. */
export const segmentDiffPage = (index: number, diffs: ReadonlyArray<FixtureDiff>, answersFile: string): string =>
  page([
    [
      `# Differences in segment ${index}`,
      `Each reads recorded → candidate, or recorded → legacy for the self-check. Whole answers: ${code(answersFile)}.`,
    ],
    ...diffs.map(section),
  ])
