import { createRequire } from "node:module"
import path from "node:path"
import { Worker } from "node:worker_threads"
import { messageOf } from "../../kernel/model/failure.ts"
import { WORKER_SOURCE, type WorkerData, type WorkerReply } from "./worker.ts"

/**
 * One side's module, in a thread of its own. There an endless loop can be stopped, `process.exit` cannot end the harness
 * with PARITY's code, the two sides share no module, and what the logic prints (unmasked) goes nowhere.
 */
export class DecisionThread {
  /** Settles once the module has loaded, or has failed to. */
  readonly loaded: Promise<WorkerReply>
  readonly #worker: Worker
  readonly #timeoutMs: number
  readonly #waiting: Array<(reply: WorkerReply) => void> = []
  readonly #unsent: Array<string> = []
  #timer: NodeJS.Timeout | undefined
  #ended: WorkerReply | undefined

  constructor(root: string, file: string, limits: { readonly bootTimeoutMs: number; readonly timeoutMs: number }) {
    const workerData: WorkerData = {
      jiti: createRequire(import.meta.url).resolve("jiti"),
      root,
      file: path.resolve(root, file),
      options: { fsCache: path.join(root, ".harness", "cache") },
    }
    this.#timeoutMs = limits.timeoutMs
    this.#worker = new Worker(WORKER_SOURCE, { eval: true, workerData, execArgv: [], stdout: true, stderr: true })
    this.#worker.stdout.resume()
    this.#worker.stderr.resume()
    this.#worker
      .on("message", (reply: WorkerReply) => this.#settle(reply))
      .on("error", (cause) => this.#end("crashed", messageOf(cause)))
      .on("exit", () => this.#end("ended its thread"))
    this.loaded = new Promise((resolve) => this.#waiting.push(resolve))
    this.#allow(limits.bootTimeoutMs)
  }

  /** Never rejects. After a hang or a crash, every event gets that same problem. */
  ask(event: string): Promise<WorkerReply> {
    if (this.#ended) return Promise.resolve(this.#ended)
    if (this.#waiting.length === 0) this.#allow(this.#timeoutMs)
    if (this.#unsent.push(event) === 1) setImmediate(() => this.#worker.postMessage(this.#unsent.splice(0)))
    return new Promise((resolve) => this.#waiting.push(resolve))
  }

  close(): void {
    this.#end("was stopped")
  }

  #allow(ms: number): void {
    clearTimeout(this.#timer)
    this.#timer = setTimeout(() => this.#end(`gave no answer within ${ms} ms`), ms)
  }

  #settle(reply: WorkerReply): void {
    this.#waiting.shift()?.(reply)
    if (this.#waiting.length > 0) this.#timer?.refresh()
    else clearTimeout(this.#timer)
  }

  #end(problem: string, thrown?: string): void {
    const ended = (this.#ended ??= { problem, thrown })
    clearTimeout(this.#timer)
    for (const resolve of this.#waiting.splice(0)) resolve(ended)
    void this.#worker.terminate()
  }
}
