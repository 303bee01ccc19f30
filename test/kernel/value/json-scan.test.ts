import { expect, it } from "vitest"
import { scanJson } from "../../../src/kernel/value/json-tape.ts"

it.each([3, 65_533, 65_534, 70_000])(
  "reads a string of %i characters, and nothing that an earlier text left",
  (length) => {
    // The low byte of this character is a quote.
    const text = JSON.stringify("\u0122".repeat(length))
    expect(scanJson(text)).toHaveProperty("root")
    expect(scanJson(text.slice(0, -1))).toHaveProperty("problem")
  },
)
