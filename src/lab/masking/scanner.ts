import type { Mask } from "../../kernel/model/fixture.ts"
import type { Scanner } from "../../kernel/services/masker.ts"
import type { MaskingSettings } from "../../kernel/settings/masking.ts"
import { findField } from "./find/field.ts"
import type { Precedent } from "./find/json.ts"
import { findValues } from "./find/values.ts"
import { Known } from "./known.ts"
import { Pass, type Sink } from "./pass.ts"
import { Place } from "./place.ts"
import { Manifest } from "./tally.ts"

/** Whether a bare `name` is a person's was settled against a recording, which a scan does not have. */
const SETTLED: Precedent = { hides: () => false, isName: () => false }

/** Masking is idempotent, so whatever it would still mask has slipped past it. */
export const makeScanner = (settings?: MaskingSettings): Scanner => {
  const root = Place.root(settings)
  const scan = (walk: (pass: Pass) => unknown): ReadonlyArray<Mask> => {
    const manifest = new Manifest()
    const values = new Known()
    const replace: Sink["replace"] = (text, findings) => {
      for (const { place, kind, doubtful, value } of findings) {
        manifest.note(place, kind, doubtful)
        values.add(value)
      }
      return text
    }
    walk(new Pass(root, { replace, opaque: () => {} }, [], SETTLED))
    return manifest.lines(values)
  }
  return {
    fixture: ({ request, observed }) =>
      scan((pass) => [pass.request(request), pass.answers(pass.observation(observed, request.path))]),
    observation: (observed, request) => scan((pass) => pass.answers(pass.observation(observed, request?.path ?? ""))),
    text: (text) =>
      text.split("\n").flatMap((line, at) => {
        const kinds = findValues(line, root, { field: findField, known: [], layers: 0 }).map(({ kind }) => kind)
        return [...new Set(kinds)].map((kind) => ({ field: `line ${at + 1}`, kind }))
      }),
  }
}
