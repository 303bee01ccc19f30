import * as Effect from "effect/Effect"
import path from "node:path"
import { explainFolder, exportArchive } from "../evidence/bundle/explanation.ts"
import { ARCHIVE_SUFFIX } from "../evidence/bundle/layout.ts"
import { openBundle, refuseDamage } from "../evidence/bundle/open.ts"
import { shellWord } from "../kernel/model/text.ts"
import { withBundle } from "./bundle-argument.ts"
import { command, optionalFlag, word } from "./frame/command.ts"

export default command(
  "explain",
  {
    summary: "Show a verdict's counterexample or reason, and everything that the comparison let pass.",
    example: "harness explain v-20270102T091402Z-3f9a1c",
  },
  {
    bundle: word("verdict-id", "A verdict's id, or its bundle: a folder, a .tar.zst file or an s3:// URL."),
    out: optionalFlag("out", "Also write the bundle as one .tar.zst: to this file, or into this folder."),
  },
  ({ bundle, out }) =>
    withBundle(bundle, "if-needed", (location) =>
      Effect.gen(function* () {
        const folder = yield* openBundle(location)
        const { verdict, json, markdown } = yield* explainFolder(folder)
        let audited = location
        if (out !== undefined) {
          const name = path.basename(verdict.verdictId)
          audited = out.endsWith(ARCHIVE_SUFFIX) ? out : path.join(out, name + ARCHIVE_SUFFIX)
          yield* exportArchive(folder, name, audited)
          yield* Effect.log(`Wrote ${audited}`)
        }
        return { json, text: `${markdown}\nNext, to check this evidence: harness audit ${shellWord(audited)}` }
      }).pipe(Effect.mapError(refuseDamage(location))),
    ),
)
