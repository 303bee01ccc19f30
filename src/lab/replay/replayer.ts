import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { isWrite } from "../../kernel/model/exchange.ts"
import { Replayer, type Send } from "../../kernel/services/replayer.ts"
import { connect, type Exchange } from "./connection.ts"

/** A read that met a connection just as the server closed it is sent once more. A write never is. */
const sender =
  (exchange: Exchange): Send =>
  async (request) => {
    let answer = await exchange(request)
    if ("failure" in answer && answer.isStale && !isWrite(request)) answer = await exchange(request)
    return "failure" in answer ? { failure: answer.failure, detail: answer.detail } : answer
  }

export const ReplayerHttp: Layer.Layer<Replayer> = Layer.succeed(Replayer, {
  connect: (target) => Effect.map(connect(target), sender),
})
