import * as Effect from "effect/Effect"
import { appendFile } from "node:fs/promises"
import { annotation, jobSummary } from "../../evidence/ci/github.ts"
import type { Report } from "../../kernel/model/report.ts"
import { storage } from "../../kernel/model/storage.ts"

/** The runner reads workflow commands from stderr too. A summary that cannot be written leaves the verdict alone. */
export const tellActions = (report: Report): Effect.Effect<void> =>
  Effect.gen(function* () {
    yield* Effect.log(annotation(report.verdict))
    const file = process.env["GITHUB_STEP_SUMMARY"]
    if (file) yield* storage("write the job summary", () => appendFile(file, jobSummary(report)))
  }).pipe(Effect.catchTag("StorageFailed", ({ message }) => Effect.log(message)))
