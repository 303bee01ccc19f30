import { Effect, Redacted } from "effect"
import { expect, test } from "vitest"
import { followErasures } from "../../../src/adapters/orders/erasure.ts"
import type { TapSink } from "../../../src/kernel/model/tap.ts"
import { labMemory } from "../../../src/lab/runtime/memory.ts"
import { scratchFolder } from "../../support/project.ts"
import { settingsWith, workspaceAt } from "../../support/settings.ts"

const ERASURE = { tap: "bus", topic: "/topic/account.erased", subjects: ["accountId", "contact.email"] }

/** Follows a bus that delivers `messages` and then drops. */
async function follow(messages: [destination: string, body: string][], adapter: object = { erasure: ERASURE }) {
  const attach = async (sink: TapSink) => {
    for (const [destination, body] of messages) sink.message({ destination, body })
    sink.lost(new Error("the broker went away"))
    return { flush: async () => {} }
  }
  const legacy = { url: "http://127.0.0.1:1", effects: { bus: { kind: "custom", tap: { attach } } } }
  const erased: string[] = []
  const error = await followErasures("shop", (subject) =>
    Effect.sync(() => void erased.push(Redacted.value(subject))),
  ).pipe(
    Effect.scoped,
    Effect.flip,
    Effect.provide([labMemory(), workspaceAt(scratchFolder(), settingsWith({ adapter: { legacy, ...adapter } }))]),
    Effect.runPromise,
  )
  return { erased, error }
}

test("erases whom each event names, and only then fails for a tap that dropped", async () => {
  const { erased, error } = await follow([
    ["account.erased", '{"accountId":9007199254740993,"contact":{"email":"ada@example.com"}}'],
    ["account.created", '{"accountId":"kept"}'],
    ["account.erased", "no JSON"],
    ["account.erased", '{"accountId":" "}'],
    ["account.erased", '{"accountId":["a-1","a-2"]}'],
  ])
  expect(erased).toEqual(["9007199254740993", "ada@example.com", "a-1", "a-2"])
  expect(error._tag).toBe("TapUnavailable")
})

test.each([
  [{}, /needs a unit, and an `erasure`/],
  [{ erasure: { ...ERASURE, topic: "/queue/erasures" } }, /A queue is never read/],
  [{ erasure: { ...ERASURE, tap: "bs" } }, /Did you mean bus/],
])("refuses %j", async (adapter, message) => {
  expect((await follow([], adapter)).error.message).toMatch(message)
})
