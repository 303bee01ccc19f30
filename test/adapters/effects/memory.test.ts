import { describe } from "vitest"
import { memoryTap } from "../../../src/adapters/effects/memory.ts"
import { busContract } from "./bus-contract.ts"

describe("the in-memory tap", () => {
  busContract(async () => {
    const tap = memoryTap()
    return {
      tap: { kind: "custom", tap },
      send: async (destination, body, { key, headers = {} } = {}) =>
        tap.send({ destination, body, key, headers: Object.entries(headers) }),
      stop: tap.stop,
    }
  })
})
