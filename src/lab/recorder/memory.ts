import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { RawRequest } from "../../kernel/model/raw.ts"
import { type Captured, type Listen, Recorder } from "../../kernel/services/recorder.ts"
import type { Responder } from "../replay/memory.ts"

export interface MemoryRecorder {
  readonly layer: Layer.Layer<Recorder>
  /** Plays a client: sends one request through the recorder, once that listens. */
  readonly send: (request: RawRequest) => Promise<Captured>
}

const ORIGIN = "http://recorder.invalid"

/** A Recorder with no socket, in front of a legacy service that is a function. */
export const makeMemoryRecorder = (legacy: Responder): MemoryRecorder => {
  let listening: (listen: Listen) => void
  const nextListener = (): Promise<Listen> => new Promise((resolve) => (listening = resolve))
  let listener = nextListener()
  const listen: Recorder["Type"]["listen"] = (options) =>
    Effect.acquireRelease(
      Effect.sync(() => (listening(options), ORIGIN)),
      () => Effect.sync(() => void (listener = nextListener())),
    )
  const capture = async (request: RawRequest): Promise<Captured> => {
    const response = await legacy(request)
    return "failure" in response ? { skipped: response.detail } : { request, response, origin: ORIGIN }
  }
  return {
    layer: Layer.succeed(Recorder, { listen }),
    send: async (request) => {
      const { handle } = await listener
      return new Promise((resolve) =>
        handle(request.method, () => {
          const captured = capture(request)
          resolve(captured)
          return captured
        }),
      )
    },
  }
}
