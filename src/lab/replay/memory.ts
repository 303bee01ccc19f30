import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Unanswered } from "../../kernel/model/answer.ts"
import type { Side } from "../../kernel/model/exchange.ts"
import type { RawRequest, RawResponse } from "../../kernel/model/raw.ts"
import { Replayer } from "../../kernel/services/replayer.ts"

/** A service as a function. It fails by giving `Unanswered`. */
export type Responder = (request: RawRequest) => RawResponse | Unanswered | Promise<RawResponse | Unanswered>

/** A Replayer whose sides are functions. They are looked up for each request, so a test may swap them as it goes. */
export const replayerMemory = (sides: Readonly<Record<Side, Responder>>): Layer.Layer<Replayer> =>
  Layer.succeed(Replayer, { connect: ({ side }) => Effect.succeed(async (request) => sides[side](request)) })
