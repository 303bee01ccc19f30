import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Queue from "effect/Queue"
import * as Redacted from "effect/Redacted"
import type * as Scope from "effect/Scope"
import { type Failure, InvalidInput } from "../../kernel/model/failure.ts"
import type { TapMessage } from "../../kernel/model/tap.ts"
import type { TapUnavailable, Unverifiable } from "../../kernel/model/unverifiable.ts"
import { Lab } from "../../kernel/services/lab.ts"
import { Workspace } from "../../kernel/services/workspace.ts"
import type { ErasureSettings } from "../../kernel/settings/erasure.ts"
import { findAdapter, unitsOf } from "../../kernel/settings/unit.ts"
import { attachTap, tapSettingsOf } from "../effects/attach.ts"
import { plainDestination } from "../effects/names.ts"
import { parseExact } from "../oracles/sources/json.ts"
import { memberOf } from "../oracles/sources/records.ts"

/** A connection that died without a word would otherwise look like a quiet day. */
const PROVE_ATTACHED_EVERY = "10 seconds"

const subjectsOf = ({ body }: TapMessage, { subjects }: ErasureSettings): Array<string> => {
  const parsed = parseExact(Buffer.from(body ?? ""))
  const values = "value" in parsed ? subjects.flatMap((name) => memberOf(parsed.value, name)) : []
  return values.filter((value): value is string => typeof value === "string" && value.trim() !== "")
}

/** Calls `erase` for each person whom an account-erased event names, until the tap drops or the caller stops it. */
export const followErasures = <E, R>(
  adapter: string,
  erase: (subject: Redacted.Redacted<string>) => Effect.Effect<void, E, R>,
): Effect.Effect<never, Failure | Unverifiable | E, Workspace | Lab | Scope.Scope | R> =>
  Effect.gen(function* () {
    const settings = yield* findAdapter((yield* Workspace).settings, adapter)
    const { erasure } = settings
    const [unit] = unitsOf(adapter, settings)
    if (erasure === undefined || unit === undefined) {
      return yield* new InvalidInput({
        problem: `adapters.${adapter} needs a unit, and an \`erasure\` that names its account-erased event.`,
        next: 'Add `erasure: { tap: "bus", topic: "/topic/account.erased", subjects: ["accountId"] }` to harness.config.ts.',
      })
    }
    const side = settings.retired ? "candidate" : "legacy"
    const tap = { ...(yield* tapSettingsOf({ unit, side }, erasure.tap)), topics: [erasure.topic] as const }
    if (!["stomp", "kafka", "custom"].includes(tap.kind) || erasure.topic.startsWith("/queue/")) {
      return yield* new InvalidInput({
        problem: `adapters.${adapter}.erasure does not name a topic of a message broker.`,
        next: "Give it a bus tap and a topic. A queue is never read, since that would take the application's messages.",
      })
    }
    // A unit that writes or watches would keep every other command from the targets for as long as this runs.
    const onlooker = { ...unit, settings: { ...unit.settings, mutations: false, effects: [] } }
    const target = yield* (yield* Lab).acquire(onlooker, side)
    const adapterSettings = { ...settings, [side]: { ...settings[side], effects: { [erasure.tap]: tap } } }

    // A loss waits its turn in the queue, so that every event before it is still acted on.
    const inbox = yield* Queue.unbounded<Either.Either<TapMessage, TapUnavailable>>()
    const lost = (error: TapUnavailable): void => void inbox.unsafeOffer(Either.left(error))
    const attached = yield* attachTap({ ...target, unit: { ...unit, adapterSettings } }, erasure.tap, {
      message: (message) => void inbox.unsafeOffer(Either.right(message)),
      lost,
    })
    yield* Effect.promise(() => attached.flush().catch(lost)).pipe(
      Effect.delay(PROVE_ATTACHED_EVERY),
      Effect.forever,
      Effect.forkScoped,
    )
    yield* Effect.log(`Following ${erasure.topic} until SIGINT or SIGTERM.`)

    return yield* Effect.forever(
      Effect.gen(function* () {
        const message = yield* Effect.flatten(inbox.take)
        if (tap.kind === "custom" && message.destination !== plainDestination(erasure.topic)) return
        const subjects = subjectsOf(message, erasure)
        if (subjects.length === 0) {
          yield* Effect.logWarning(
            `An event had no ${erasure.subjects.join(" or ")}, so nothing was erased for it. ` +
              "Run `harness fixtures erase --subject VALUE` for that account.",
          )
        }
        for (const subject of subjects) yield* erase(Redacted.make(subject))
      }),
    )
  })
