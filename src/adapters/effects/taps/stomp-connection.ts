import { FrameImpl, type IFrame, Parser } from "@stomp/stompjs"
import { isUtf8 } from "node:buffer"
import type { TapSink } from "../../../kernel/model/tap.ts"
import type { Server } from "../server.ts"
import { dial } from "./socket.ts"

type Headers = Readonly<Record<string, string>>

/** Sends a frame, and resolves on the broker's receipt for it. */
export type StompRequest = (command: string, headers: Headers, body?: Buffer) => Promise<void>

/** Only the library's codec is used: its client reconnects, and asks for no receipt on most frames. */
export const connectStomp = async (
  server: Server,
  sink: Pick<TapSink, "lost" | "defer">,
  onMessage: (frame: IFrame) => void,
): Promise<StompRequest> => {
  const waiting = new Map<string, { readonly resolve: () => void; readonly reject: (error: Error) => void }>()
  let failure: Error | undefined
  let receipts = 0

  const socket = dial(server)
  sink.defer(() => socket.destroy())
  const fail = (error: Error): void => {
    failure ??= error
    for (const { reject } of waiting.values()) reject(failure)
    sink.lost(failure)
  }
  const parser = new Parser(
    (raw) => {
      const frame = FrameImpl.fromRawFrame(raw, true)
      if (frame.command === "MESSAGE") return onMessage(frame)
      if (frame.command === "ERROR") return fail(new Error(`the broker said: ${frame.headers.message}`))
      const id = frame.headers["receipt-id"] ?? frame.command
      waiting.get(id)?.resolve()
      waiting.delete(id)
    },
    () => {},
  )
  socket.on("data", (chunk) => {
    parser.parseChunk(new Uint8Array(chunk).buffer)
    // The broker holds a receipt back until TCP has acknowledged what went before it, which takes 40 ms unless
    // something is sent. This is a heartbeat.
    if (waiting.size > 0) socket.write("\n")
  })
  socket.on("error", fail).on("close", () => fail(new Error("the broker closed the connection")))

  const send = (answer: string, command: string, headers: Headers, binaryBody?: Buffer): Promise<void> =>
    new Promise((resolve, reject) => {
      if (failure !== undefined) return reject(failure)
      waiting.set(answer, { resolve, reject })
      // ActiveMQ hands JMS consumers a frame with a length as bytes, and one without as text.
      const isText = binaryBody !== undefined && !binaryBody.includes(0) && isUtf8(binaryBody)
      const body = isText ? { body: binaryBody.toString(), skipContentLengthHeader: true } : { binaryBody }
      const frame = FrameImpl.marshall({ command, headers, ...body, escapeHeaderValues: true })
      socket.write(typeof frame === "string" ? frame : new Uint8Array(frame))
    })

  await send("CONNECTED", "CONNECT", {
    "accept-version": "1.1,1.2",
    host: server.path || "/",
    ...(server.user === undefined ? {} : { login: server.user, passcode: server.password ?? "" }),
  })
  return (command, headers, body) => {
    const receipt = String(++receipts)
    return send(receipt, command, { ...headers, receipt }, body)
  }
}
