import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { NOTHING_READ, type OracleReport } from "../../kernel/model/oracle.ts"
import { Oracles } from "../../kernel/services/oracles.ts"

/** Gives each of a unit's oracles the findings under its name. One with none is unavailable. */
export const oraclesMemory = (findings: Readonly<Record<string, Partial<OracleReport>>> = {}): Layer.Layer<Oracles> =>
  Layer.succeed(Oracles, {
    check: (unit) =>
      Effect.succeed(
        (unit.settings.oracles ?? []).map((name) => ({
          name,
          ...NOTHING_READ,
          examples: [],
          ...(findings[name] ?? { unavailable: "it has no `source` to check the feed against" }),
        })),
      ),
  })
