import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Unanswered } from "../model/answer.ts"
import type { Failure } from "../model/failure.ts"
import type { RawRequest, RawResponse } from "../model/raw.ts"
import type { Target, TargetDown } from "./lab.ts"

/**
 * Sends one request once, and never rejects. It is a promise rather than an Effect because it runs per fixture.
 * Closing the connection's scope ends whatever is under way.
 */
export type Send = (request: RawRequest) => Promise<RawResponse | Unanswered>

export class Replayer extends Context.Tag("parity-harness/Replayer")<
  Replayer,
  { readonly connect: (target: Target) => Effect.Effect<Send, TargetDown | Failure, Scope.Scope> }
>() {}
