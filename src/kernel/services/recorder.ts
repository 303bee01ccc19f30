import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Header } from "../model/exchange.ts"
import type { Failure } from "../model/failure.ts"
import type { RawRequest, RawResponse } from "../model/raw.ts"
import type { LabBootFailed } from "../model/unverifiable.ts"
import type { Target } from "./lab.ts"

/** How one proxied request ended. `origin` is the scheme and host by which the client named the service. */
export type Captured =
  | { readonly request: RawRequest; readonly response: RawResponse; readonly origin: string }
  | { readonly skipped: string }

/** Passes a request on. `amend` changes the headers that legacy gets, and not those that are recorded. */
export type Forward = (amend?: (headers: ReadonlyArray<Header>) => ReadonlyArray<Header>) => Promise<Captured>

export interface Listen {
  readonly host: string
  readonly port: number
  readonly target: Target
  /**
   * Called once for each request. The recorder passes the request on only when `forward` is called, which lets the
   * stage order writes, watch their effects and hold clients back while the disk catches up.
   */
  readonly handle: (method: string, forward: Forward) => void
}

export class Recorder extends Context.Tag("parity-harness/Recorder")<
  Recorder,
  {
    /** Proxies until the scope closes, which lets the requests under way finish. Gives the address it listens on. */
    readonly listen: (options: Listen) => Effect.Effect<string, LabBootFailed | Failure, Scope.Scope>
  }
>() {}
