import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Masker } from "../../kernel/services/masker.ts"
import { deriveKey } from "./key.ts"
import { makeMasker } from "./masker.ts"
import { rulesHashOf } from "./sign-offs.ts"

export interface MaskerMemory {
  /** The secret. With null there is none until something makes one. */
  readonly key?: string | null
  /** The classes that are signed off. All of them when left out. */
  readonly approved?: ReadonlyArray<string>
  readonly keepBinary?: boolean
}

/** The real masking, with its key and sign-offs in memory. */
export const maskerMemory = (options: MaskerMemory = {}): Layer.Layer<Masker> =>
  Layer.sync(Masker, () => {
    let key = options.key === null ? undefined : deriveKey(options.key ?? "a key that lives in memory")
    return makeMasker(
      { find: Effect.sync(() => key), ensure: Effect.sync(() => (key ??= deriveKey("a key made on first use"))) },
      (unit, classes) =>
        Effect.succeed(
          (options.approved ?? classes).map((name) => ({
            class: name,
            by: "memory",
            reason: "Nothing is stored.",
            at: "1970-01-01T00:00:00.000Z",
            keepBinary: options.keepBinary ?? false,
            rulesHash: rulesHashOf(unit.adapterSettings.masking),
          })),
        ),
    )
  })
