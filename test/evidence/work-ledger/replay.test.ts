import { Effect } from "effect"
import { describe, expect, it } from "vitest"
import { exportOf } from "../../../bench/work-ledger-history.ts"
import { replay } from "../../../src/evidence/work-ledger/replay/replay.ts"
import { openDatabase } from "../../../src/evidence/work-ledger/sql/open.ts"
import { canonicalJson, sha256 } from "../../../src/kernel/model/hash.ts"
import { scratchFolder } from "../../support/project.ts"
import { diverged, INPUTS, parity } from "../../support/work-events.ts"

const linesOf = (count, eventOf?) => [...exportOf(count, eventOf)].join("").trimEnd().split("\n")

const HISTORY = linesOf(60)

const database = () => ({ kind: "sqlite", url: `${scratchFolder()}/work.db`, name: "work.db" }) as const

function replaying(files: string[][], { address = database(), ...more } = {}) {
  async function* lines() {
    for (const [index, lines] of files.entries()) yield { file: `file-${index + 1}`, first: 1, lines }
  }
  return replay({ fixtures: ["file-1"], lines: lines(), address, maxParallel: 4, maxP95Ms: 120, ...more })
}

const replayed = (files, options?) => Effect.runPromise(replaying(files, options))

/** Line `number` with its entry changed and its hash made to match. */
const resealed = (number, change) => {
  const { entry } = JSON.parse(HISTORY[number - 1])
  change(entry)
  return HISTORY.with(number - 1, canonicalJson({ entry, hash: sha256(canonicalJson(entry)) }))
}

const trailerWith = (change) => HISTORY.with(-1, JSON.stringify({ ...JSON.parse(HISTORY.at(-1)), ...change }))

describe("a mismatch names its line", () => {
  const promotion = { type: "promotion", ...INPUTS, author: "test", verdictId: "v-1" }
  const ungated = [parity({ verdictId: "v-1" }), diverged(), promotion]

  it.each([
    ["an altered value", HISTORY.with(9, HISTORY[9].replace("0.1.0", "0.1.1")), 10, /does not match its hash/],
    [
      "a number past the doubles",
      HISTORY.with(9, HISTORY[9].replace(":100,", ":1e999,")),
      10,
      /does not match its hash/,
    ],
    ["a dropped line", HISTORY.toSpliced(9, 1), 10, /position 10, where 9 is due/],
    ["a repeated line", HISTORY.toSpliced(9, 0, HISTORY[9]), 11, /number 1 of the chain .*, where 2 is due/],
    ["a cut line", HISTORY.with(9, HISTORY[9].slice(0, 50)), 10, /not JSON/],
    ["a line that is no event", HISTORY.with(9, "42"), 10, /not an event/],
    ["a missing end", HISTORY.slice(0, 30), 30, /before its trailer/],
    ["a dropped last event", HISTORY.toSpliced(-2, 1), 61, /its events is 60, and the replay gives 59/],
    ["an event after the trailer", [...HISTORY, HISTORY[1]], 63, /follows the trailer/],
    ["a resealed link", resealed(3, (entry) => (entry.event.durationMs = 1)), 53, /hash of the entry before it/],
    ["a resealed end of a chain", resealed(61, (entry) => (entry.event.durationMs = 1)), 62, /its merkleRoot is/],
    ["an event off its schema", resealed(10, (entry) => (entry.event.verdict = "FINE")), 10, /schema at event.verdict/],
    ["an event in a foreign chain", resealed(10, (entry) => (entry.chain = "other")), 10, /does not belong/],
    ["another projection hash", trailerWith({ projectionHash: sha256("") }), 62, /its projectionHash is/],
    ["a promotion past the gate", linesOf(3, (index) => ungated[index]), 4, /gate refuses/],
    ["a verdict logged twice", linesOf(2, () => ungated[0]), 3, /repeats an earlier/],
  ])("%s", async (_name, lines, line, problem) => {
    const { mismatch, trailer } = await replayed([lines])
    expect(mismatch).toMatchObject({ file: "file-1", line, problem: expect.stringMatching(problem) })
    expect(trailer).toBeUndefined()
  })

  it.each([
    ["UPDATE work_heads SET merkle_root = 'other'", /stored Merkle root is other/],
    ["INSERT INTO removals VALUES ('bench', 1, 'set', 'erase')", /its projectionHash is/],
  ])("in the database: %s", async (statement, problem) => {
    const address = database()
    await replayed([HISTORY], { address })
    await Effect.runPromise(Effect.scoped(Effect.flatMap(openDatabase(address), ({ sql }) => sql.unsafe(statement))))
    expect((await replayed([HISTORY], { address })).mismatch).toMatchObject({
      line: 62,
      problem: expect.stringMatching(problem),
    })
  })
})

it("adds only what is new, and checks an older export against a longer log", async () => {
  const events = Array.from({ length: 9 }, () => parity())
  const [older, newer] = [4, 9].map((count) => linesOf(count, (index) => events[index]))
  const address = database()
  await replayed([older], { address })
  expect((await replayed([newer], { address })).figures).toMatchObject({ eventsWritten: 5, eventsChecked: 9 })
  expect(await replayed([older], { address })).toMatchObject({ trailer: { events: 4 }, figures: { eventsWritten: 0 } })
})

it("passes when another replay writes the rest while it runs", async () => {
  const address = database()
  await replayed([linesOf(10)], { address })
  async function* lines() {
    yield { file: "file-1", first: 1, lines: HISTORY.slice(0, 30) }
    await replayed([HISTORY], { address })
    yield { file: "file-1", first: 31, lines: HISTORY.slice(30) }
  }
  const { mismatch, figures } = await replayed([], { address, lines: lines() })
  expect(mismatch).toBeUndefined()
  expect(figures).toMatchObject({ eventsWritten: 0, eventsChecked: 60 })
})

it("never writes over or after other history, and keeps tenants apart", async () => {
  const address = database()
  await replayed([linesOf(1, () => parity())], { address })
  const { mismatch, figures } = await replayed([HISTORY], { address })
  expect(mismatch).toMatchObject({ line: 2, problem: expect.stringMatching(/other history at position 1/) })
  expect(figures.eventsWritten).toBe(0)
  expect(await replayed([HISTORY], { address, tenant: "copy" })).toMatchObject({
    tenant: "copy",
    trailer: { events: 60 },
  })
})

it("reads the parts of a split export, several exports, and lines that another tool spelled", async () => {
  const respelled = HISTORY.map((line) => ` ${JSON.stringify(JSON.parse(line), null, 1).replaceAll("\n", "")}`)
  const { trailer, figures } = await replayed([HISTORY.slice(0, 20), ["", ...HISTORY.slice(20)], respelled])
  expect(trailer).toEqual(JSON.parse(HISTORY.at(-1)))
  expect(figures).toMatchObject({ eventsWritten: 60, eventsChecked: 120 })
})

it.each([
  [[[]], /does not start as a work-ledger export/],
  [[HISTORY.slice(1)], /does not start as a work-ledger export/],
  [[HISTORY.with(0, HISTORY[0].replace('"version":1', '"version":2'))], /format version 2/],
  [[HISTORY, HISTORY.with(0, HISTORY[0].replace("bench", "other"))], /several tenants/],
])("refuses what it cannot replay (%#)", async (files, problem) => {
  expect(await Effect.runPromise(Effect.flip(replaying(files)))).toMatchObject({
    _tag: "InvalidInput",
    problem: expect.stringMatching(problem),
  })
})
