import { FastCheck as fc } from "effect"
import { expect, it } from "vitest"
import { netChanges } from "../../../src/adapters/effects/rows.ts"
import { decodeChange } from "../../../src/adapters/effects/taps/postgres-decoding.ts"
import type { Row, RowChange } from "../../../src/kernel/model/tap.ts"

const small = fc.integer({ min: 0, max: 3 }).map(String)
const row = fc.record({ id: small, n: small }).map((value): Row => ({ ...value }))
const text = (rows: Row[]) => rows.map((each) => JSON.stringify(each))

it.each([[["id"]], [[]]])("a transaction's net changes do what the transaction did, with the key %j", (key) => {
  const edits = fc.array(
    fc.record({ at: fc.option(fc.nat(), { freq: 2 }), after: fc.option(row, { nil: undefined, freq: 3 }) }),
  )
  const property = fc.property(fc.uniqueArray(row, { selector: ({ id }) => id }), edits, (start, script) => {
    const table = [...start]
    const changes: RowChange[] = []
    for (const { at, after } of script) {
      const place = at === null || table.length === 0 ? table.length : at % table.length
      const clashes = key.length > 0 && table.some(({ id }, other) => other !== place && id === after?.id)
      if (clashes || (after ?? table[place]) === undefined) continue
      changes.push({ table: "t", key, before: table[place], after })
      table.splice(place, 1, ...(after ? [after] : []))
    }
    const net = netChanges(changes)
    const removed = net.flatMap(({ before }) => before ?? [])
    const added = net.flatMap(({ after }) => after ?? [])
    expect(text([...start, ...added]).sort()).toEqual(text([...table, ...removed]).sort())
    if (key.length > 0) expect(text(table)).toEqual(expect.arrayContaining(text(added)))
  })
  fc.assert(property, { seed: 7, numRuns: 1000 })
})

it("reads any text back from PostgreSQL's decoded log", () => {
  const piece = fc.constantFrom("'", " ", "\n", "a[text]:", " new-tuple: ", "null", "\\", '"', "é", "B'")
  const property = fc.property(fc.array(piece), (pieces) => {
    const value = pieces.join("")
    const line = `table public.t: INSERT: a[text]:'${value.replaceAll("'", "''")}' b[integer]:1`
    expect(decodeChange(line, new Map())!.after).toEqual({ a: JSON.stringify(value), b: "1" })
  })
  fc.assert(property, { seed: 7, numRuns: 500 })
})
