import { open } from "node:fs/promises"
import type { Tap } from "parity-harness"

/** Watches a file to which a service appends one `<topic> <payload>` line for each event. */
export const journalTap = (file: URL): Tap => ({
  attach: async (sink) => {
    const journal = await open(file, "r")
    sink.defer(() => journal.close())
    let read = (await journal.stat()).size
    return {
      flush: async () => {
        const { size, nlink } = await journal.stat()
        if (nlink === 0 || size < read) throw new Error("the journal was removed or cut short")
        const { buffer } = await journal.read(Buffer.alloc(size - read), { position: read })
        const whole = buffer.subarray(0, buffer.lastIndexOf("\n") + 1)
        read += whole.length
        for (const [, destination, body] of whole.toString().matchAll(/^(\S*) ?(.*)\n/gm)) {
          sink.message({ destination: destination!, body: body! })
        }
      },
    }
  },
})
