import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Failure } from "../../kernel/model/failure.ts"
import { FixtureStale, MaskingNotApproved, MaskKeyUnavailable } from "../../kernel/model/unverifiable.ts"
import { Masker, type Masking } from "../../kernel/services/masker.ts"
import { Workspace } from "../../kernel/services/workspace.ts"
import type { Unit } from "../../kernel/settings/unit.ts"
import { KEY_FILE, KEY_VARIABLE, keyMismatch, type Keys, keysOf, type MaskKey } from "./key.ts"
import { readSignOffs, rulesHashOf, type SignOff } from "./sign-offs.ts"

export type SignOffsOf = (unit: Unit, classes: ReadonlyArray<string>) => Effect.Effect<ReadonlyArray<SignOff>, Failure>

/** Loads on use, because most commands mask nothing. */
const engine = Effect.promise(() => import("./masking.ts"))

const notApproved = (unit: Unit, names: ReadonlyArray<string>, all: ReadonlyArray<SignOff>): MaskingNotApproved => {
  const classes = `${names.length === 1 ? "the class" : "the classes"} ${names.join(", ")} of ${unit.adapter}`
  const commands = names.map((name) => `\`harness mask approve ${unit.adapter} ${name} --by NAME --reason TEXT\``)
  return new MaskingNotApproved({
    detail: all.some((signOff) => names.includes(signOff.class))
      ? `The masking rules have changed since the sign-off of ${classes}.`
      : `Nobody has signed off the masking of ${classes}.`,
    remedy: `Run ${commands.join(" and ")}.`,
  })
}

/** The Masker over any source of keys and sign-offs. */
export const makeMasker = (keys: Keys, signOffsOf: SignOffsOf): Masker["Type"] => {
  /** The latest sign-off of each class under today's rules. */
  const approved = (
    unit: Unit,
    classes: ReadonlyArray<string>,
  ): Effect.Effect<ReadonlyArray<SignOff>, MaskingNotApproved | Failure> =>
    Effect.flatMap(signOffsOf(unit, classes), (all) => {
      const rulesHash = rulesHashOf(unit.adapterSettings.masking)
      const current = new Map(all.filter((one) => one.rulesHash === rulesHash).map((one) => [one.class, one]))
      const missing = classes.filter((name) => !current.has(name))
      return missing.length > 0 ? notApproved(unit, missing, all) : Effect.succeed([...current.values()])
    })

  const masking = (unit: Unit, key: MaskKey, signOffs: ReadonlyArray<SignOff>): Effect.Effect<Masking> =>
    Effect.map(engine, ({ makeMasking }) =>
      makeMasking(
        key,
        unit.adapterSettings.masking,
        new Set(signOffs.filter((signOff) => signOff.keepBinary).map((signOff) => signOff.class)),
      ),
    )

  return {
    forRecording: (unit, classes) =>
      Effect.gen(function* () {
        const signOffs = yield* approved(unit, classes)
        return yield* masking(unit, yield* keys.ensure, signOffs)
      }),
    forReplay: (unit, set) =>
      Effect.gen(function* () {
        const signOffs = yield* approved(unit, Object.keys(set.classes))
        if (set.maskingRulesHash !== rulesHashOf(unit.adapterSettings.masking)) {
          return yield* new FixtureStale({
            detail: `The set ${set.id} was masked under other rules than today's, so its tokens would not line up.`,
            remedy: "Record the unit again with `harness record`, or restore the adapter's `masking` settings.",
          })
        }
        if (set.masked === 0) return yield* masking(unit, yield* keys.ensure, signOffs)
        const key = yield* keys.find
        if (key?.id === set.maskKeyId) return yield* masking(unit, key, signOffs)
        return yield* new MaskKeyUnavailable({
          detail: `The set ${set.id} was masked with ${keyMismatch(set.maskKeyId, key)}.`,
          remedy: `Put the set's key in ${KEY_VARIABLE} or ${KEY_FILE}, or record the unit again.`,
        })
      }),
    forText: Effect.zipWith(engine, keys.ensure, ({ makeMasking }, key) => makeMasking(key).text),
    forScan: (settings) =>
      Effect.map(
        Effect.promise(() => import("./scanner.ts")),
        ({ makeScanner }) => makeScanner(settings),
      ),
    tokensOf: (subject) =>
      Effect.gen(function* () {
        const key = yield* keys.find
        if (key === undefined) {
          return yield* new MaskKeyUnavailable({
            detail: `There is no masking key in ${KEY_VARIABLE} or ${KEY_FILE}, so no token can be recognized.`,
            remedy: "Supply the key that the sets were recorded with.",
          })
        }
        const { subjectTokens } = yield* Effect.promise(() => import("./subject.ts"))
        return { keyId: key.id, tokens: subjectTokens(key, subject) }
      }),
  }
}

export const MaskerLive: Layer.Layer<Masker, never, Workspace> = Layer.effect(
  Masker,
  Effect.map(Workspace, (workspace) =>
    makeMasker(keysOf(workspace), (unit) => readSignOffs(workspace.root, unit.adapter)),
  ),
)
