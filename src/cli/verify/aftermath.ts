import * as Effect from "effect/Effect"
import { advise } from "../../evidence/advisory/advise.ts"
import { clipField } from "../../evidence/render/values.ts"
import { visible } from "../../kernel/model/text.ts"
import type { Workspace } from "../../kernel/services/workspace.ts"
import type { Verified } from "../../kernel/stages/verify.ts"

const LISTED = 5

/** Which triage questions a verdict opened, and which it duplicates. */
export const triageLines = ({ receipt: { questions }, verdict }: Verified): Array<string> => [
  ...questions
    .slice(0, LISTED)
    .map(
      ({ id, field, duplicate }) =>
        `Triage: ${duplicate ? "duplicates" : "opened"} question ${id} (${visible(clipField(field, 80))})`,
    ),
  ...(questions.length > LISTED
    ? [`Triage: ${questions.length - LISTED} more in \`harness triage list ${verdict.adapter}\``]
    : []),
]

/** What a model says of a DIVERGED verdict, if one is configured. */
export const advisoryLines = ({ verdict, findings }: Verified): Effect.Effect<Array<string>, never, Workspace> =>
  verdict.verdict === "DIVERGED"
    ? Effect.map(advise(findings.groups), (advisory) => (advisory === undefined ? [] : [advisory.text]))
    : Effect.succeed([])
