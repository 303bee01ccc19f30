import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Side } from "../model/exchange.ts"
import type { Failure } from "../model/failure.ts"
import type { CandidateUnreachable, LabBootFailed, TargetNotAllowed } from "../model/unverifiable.ts"
import type { Unit } from "../settings/unit.ts"

export type TargetDown = LabBootFailed | CandidateUnreachable

/** A side that is ready for requests. */
export interface Target {
  readonly unit: Unit
  readonly side: Side
  /** Scheme, host and port, then any path under which the service stands; no closing slash. */
  readonly url: string
  /** When set, connections go to this Unix socket, and `url` only names the service. */
  readonly socketPath?: string
  /** A private CA, in PEM. */
  readonly ca?: string
  /** Where a lab's other services (brokers, databases) are reached from outside it, by name. */
  readonly addresses: Readonly<Record<string, string>>
  /** How it runs, for lab-manifest.json. Holds no credentials. */
  readonly manifest: unknown
  /** The reset hook, where it is a command or the lab's own. */
  readonly reset?: Effect.Effect<void, TargetDown>
  /** Runs one of the target's jobs where the target runs, and gives its exit code. */
  readonly runJob: (name: string) => Effect.Effect<number, TargetDown>
}

export class Lab extends Context.Tag("parity-harness/Lab")<
  Lab,
  {
    /** Checks the allowlist, starts the side unless it is up, and stops what it started when the scope closes. */
    readonly acquire: (
      unit: Unit,
      side: Side,
    ) => Effect.Effect<Target, TargetDown | TargetNotAllowed | Failure, Scope.Scope>
    /** The version that a set recorded now would carry. Starts nothing. */
    readonly version: (unit: Unit) => Effect.Effect<string, LabBootFailed | Failure>
  }
>() {}
