import * as Effect from "effect/Effect"
import { InvalidInput } from "../model/failure.ts"
import { hashOfJson } from "../model/hash.ts"
import type { TargetSettings } from "./target.ts"
import type { Unit } from "./unit.ts"

/** One spelling for what answers a target's requests. A gateway may route by a header. */
const addressOf = ({ url = "", headers = {} }: TargetSettings): string | undefined => {
  const parsed = URL.parse(url)
  if (parsed === null) return undefined
  return hashOfJson([parsed.href.replace("//localhost", "//127.0.0.1").replace(/\/$/, ""), headers])
}

/** Refuses to compare legacy with itself, which is PARITY whatever the rewrite does. */
export const checkApart = ({
  adapter,
  adapterSettings: { legacy, candidate, retired },
}: Unit): Effect.Effect<void, InvalidInput> =>
  retired || addressOf(legacy) === undefined || addressOf(legacy) !== addressOf(candidate)
    ? Effect.void
    : new InvalidInput({
        problem: `adapters.${adapter} has one \`url\` for legacy and the candidate, so legacy would be compared with itself.`,
        next: `Point \`candidate.url\` at the rewrite. To check legacy alone, run \`harness selfcheck ${adapter}\`.`,
      })
