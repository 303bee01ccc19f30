import { ConfigProvider, Effect, Layer } from "effect"
import fs from "node:fs"
import path from "node:path"
import { describe, expect, it } from "vitest"
import type { FixtureSet } from "../../../src/kernel/model/fixture-set.ts"
import { Masker, type Masking } from "../../../src/kernel/services/masker.ts"
import { MaskerLive } from "../../../src/lab/masking/masker.ts"
import { maskerMemory } from "../../../src/lab/masking/memory.ts"
import { appendSignOff, rulesHashOf } from "../../../src/lab/masking/sign-offs.ts"
import { observationOf, requestOf } from "../../support/masking.ts"
import { scratchFolder } from "../../support/project.ts"
import { settingsWith, unitOf, workspaceAt } from "../../support/settings.ts"

const unit = unitOf()
const stricter = unitOf(settingsWith({ adapter: { masking: { fields: ["ref"] } } }))
const [KEY, OTHER_KEY] = ["one key of enough length", "another key of enough length"]

const open = (layer: Layer.Layer<Masker>) => Effect.runPromise(Effect.provide(Masker, layer))
const signOff = (root: string, more = {}) =>
  Effect.runPromise(
    appendSignOff(root, "shop", {
      class: "items",
      by: "t",
      reason: "r",
      at: "",
      keepBinary: false,
      rulesHash: rulesHashOf(),
      ...more,
    }),
  )

/** The real Masker, in a workspace whose environment holds `key`. */
async function live(root: string, key: string | null) {
  const masker = await open(Layer.provide(MaskerLive, workspaceAt(root)))
  const environment = ConfigProvider.fromMap(new Map(key === null ? [] : [["HARNESS_MASK_KEY", key]]))
  return {
    masker,
    run: <A, E>(effect: Effect.Effect<A, E>) => Effect.runPromise(Effect.withConfigProvider(effect, environment)),
  }
}

const makers = {
  memory: async (key: string | null, keepBinary = false) => ({
    masker: await open(maskerMemory({ key, approved: ["items"], keepBinary })),
    run: Effect.runPromise,
  }),
  files: async (key: string | null, keepBinary = false) => {
    const root = scratchFolder()
    await signOff(root, { keepBinary })
    return live(root, key)
  },
}

const setOf = ({ keyId, rulesHash }: Masking, masked = 1) =>
  ({
    id: "fs-1",
    classes: { items: 1 },
    maskKeyId: keyId,
    maskingRulesHash: rulesHash,
    masked,
  }) as unknown as FixtureSet
const recorded = (masking: Masking, body: unknown) =>
  masking.exchange("items", requestOf(), observationOf({ body }), String).content

describe.each(Object.entries(makers))("the Masker in %s", (_, make) => {
  const maskingWithKey = async (key: string) => {
    const { masker, run } = await make(key)
    return run(masker.forRecording(unit, ["items"]))
  }

  it("refuses a class that has no sign-off, and names the command", async () => {
    const { masker, run } = await make(KEY)
    expect(await run(Effect.flip(masker.forRecording(unit, ["items", "search"])))).toMatchObject({
      _tag: "MaskingNotApproved",
      remedy: expect.stringContaining("harness mask approve shop search"),
    })
  })

  it("gives the same tokens with the same key, and others with another", async () => {
    const [a, b, c] = await Promise.all(
      [KEY, KEY, OTHER_KEY].map(async (key) => (await maskingWithKey(key)).text("a@b.example")),
    )
    expect(a).toBe(b)
    expect(a).not.toBe(c)
  })

  it.each([null, OTHER_KEY])("refuses to replay tokens with the key %s, and makes none", async (key) => {
    const set = setOf(await maskingWithKey(KEY))
    const { masker, run } = await make(key)
    expect(await run(Effect.flip(masker.forReplay(unit, set)))).toMatchObject({ _tag: "MaskKeyUnavailable" })
    expect(await run(Effect.isFailure(masker.tokensOf("x")))).toBe(key === null)
  })

  it("replays a set without tokens under any key", async () => {
    const set = setOf(await maskingWithKey(KEY), 0)
    const { masker, run } = await make(null)
    expect((await run(masker.forReplay(unit, set))).text("a@b.example")).toMatch(/^masked_email_/)
  })

  it("calls a set stale that was masked under other rules", async () => {
    const set = { ...setOf(await maskingWithKey(KEY)), maskingRulesHash: "sha256:earlier" }
    const { masker, run } = await make(KEY)
    expect(await run(Effect.flip(masker.forReplay(unit, set)))).toMatchObject({ _tag: "FixtureStale" })
  })

  it.each([false, true])("keeps bytes that it cannot inspect only if the sign-off says so: %s", async (keepBinary) => {
    const { masker, run } = await make(KEY, keepBinary)
    const { observed, masks } = recorded(await run(masker.forRecording(unit, ["items"])), Buffer.from([0xff]))
    expect(observed.response.body).toMatchObject(
      keepBinary ? { kind: "binary", base64: "/w==" } : { kind: "digest", size: 1 },
    )
    expect(masks).toEqual([{ field: "response.body", kind: "opaque" }])
  })

  it.each([
    ["INES@mail.example", "ines@mail.example"],
    ["4539-1488-0343-6467", "4539 1488 0343 6467"],
    ["4539 1488 0343 6467", 4539148803436467],
    ["ines varga", "Ines Varga"],
    ["ines.varga@mail.example", "Ines.Varga@mail.example"],
    ["(415) 555-0199", "+1 415-555-0199"],
    ["+442079460958", "020 7946 0958"],
    ["+49 30 901820", "+4930901820"],
    ["078051120", "078-05-1120"],
  ])("knows the subject %s when it was recorded as %j", async (subject, fullName) => {
    const { masker, run } = await make(KEY)
    const stored = JSON.stringify(recorded(await run(masker.forRecording(unit, ["items"])), { fullName }))
    const holds = async (value: string) =>
      (await run(masker.tokensOf(value))).tokens.some((token) => stored.includes(token))
    expect([await holds(subject), await holds("somebody else")]).toEqual([true, false])
  })

  it("scans without a key, and names places but no value", async () => {
    const { masker, run } = await make(null)
    const scanner = await run(masker.forScan({ fields: ["ref"] }))
    const text = '{"a@b.example":{"ref":1},"password":"hunter2"}'
    const response = { status: 200, headers: [], body: { kind: "text" as const, text } }
    expect(scanner.observation({ response })).toEqual([
      { field: "response.body.*", kind: "email" },
      { field: "response.body.*.ref", kind: "configured" },
      { field: "response.body.password", kind: "password" },
    ])
    expect(scanner.text("email: differs\nby a@b.example")).toEqual([{ field: "line 2", kind: "email" }])
  })
})

describe("the workspace's key", () => {
  it("is made once, however many ask at the same time, and only its owner can read it", async () => {
    const root = scratchFolder()
    const tokens = await Promise.all(
      Array.from({ length: 8 }, async () => {
        const { masker, run } = await live(root, null)
        return (await run(masker.forText))("a@b.example")
      }),
    )
    expect(new Set(tokens).size).toBe(1)
    const file = path.join(root, ".harness/keys/mask.key")
    expect(fs.statSync(file).mode & 0o777).toBe(0o600)
    const { masker, run } = await live(scratchFolder(), fs.readFileSync(file, "utf8"))
    expect((await run(masker.forText))("a@b.example")).toBe(tokens[0])
  })

  it("is refused when it is short", async () => {
    const { masker, run } = await live(scratchFolder(), "short")
    expect((await run(Effect.flip(masker.forText))).message).toMatch(/HARNESS_MASK_KEY is shorter than 16/)
  })
})

describe("a sign-off", () => {
  const after = async (edit: (text: string) => string, which = unit) => {
    const root = scratchFolder()
    await signOff(root)
    const file = path.join(root, "fixtures/shop/sign-offs.jsonl")
    fs.writeFileSync(file, edit(fs.readFileSync(file, "utf8")))
    const { masker, run } = await live(root, KEY)
    const told = (error: object) => ("detail" in error ? error.detail : (error as Error).message)
    return run(Effect.match(masker.forRecording(which, ["items"]), { onSuccess: () => "holds", onFailure: told }))
  }

  it("ends when the rules change", async () => expect(await after(String, stricter)).toMatch(/rules have changed/))

  it("holds in a file that an editor saved", async () =>
    expect(await after((text) => `\ufeff${text.replace("\n", "\r\n\r\n")}`)).toBe("holds"))

  it("is refused with its line when it is damaged or newer", async () => {
    expect(await after((text) => `${text}<<<<<<< HEAD\n`)).toMatch(/Line 2 of .*sign-offs.jsonl is not a sign-off/)
    expect(await after((text) => text.replace('"version":1', '"version":2'))).toMatch(/Upgrade/)
  })

  it("does not depend on the order of fields or the wording of a reason", () => {
    const hashOf = (fields: string[], reason: string) => rulesHashOf({ fields, exempt: [{ field: "c", reason }] })
    expect(hashOf(["a", "b"], "x")).toBe(hashOf(["b", "a"], "y"))
    expect(hashOf(["a"], "x")).not.toBe(hashOf(["a", "b"], "x"))
  })
})
