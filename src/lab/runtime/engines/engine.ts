import type * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { StorageFailed } from "../../../kernel/model/failure.ts"
import type { LabBootFailed } from "../../../kernel/model/unverifiable.ts"
import type { Argv, Running } from "../child.ts"

/** Where every engine puts a lab's files, read-only, and its sockets: the one folder that both sides can write. */
export const INSIDE = { files: "/lab", sockets: "/run/lab" } as const

export interface RunInside {
  /** The service in whose place it runs. Without one, it runs where socat is. */
  readonly service?: string
  readonly env?: Readonly<Record<string, string>>
}

/**
 * What isolates one stack. It gives an empty lab with one loopback network and no way out, and runs commands there.
 * An instance is a folder that holds `files/` and `sockets/`, so any process that knows the folder can use it.
 */
export interface Engine {
  readonly name: "sandbox" | "compose"
  /** The only step that may download. */
  readonly build: Effect.Effect<void, LabBootFailed | StorageFailed>
  /** Gives what it took from this machine without a pin, with versions. */
  readonly open: (
    instance: string,
    credentials: Readonly<Record<string, string>>,
  ) => Effect.Effect<Readonly<Record<string, string>>, LabBootFailed | StorageFailed, Scope.Scope>
  readonly run: (instance: string, argv: Argv, options?: RunInside) => Effect.Effect<Running, never, Scope.Scope>
}
