import { FastCheck as fc } from "effect"
import { describe, expect, it } from "vitest"
import { jsonValue } from "../../../src/kernel/formats/json.ts"
import { LIMITS } from "../../../src/kernel/model/limits.ts"
import { alignJson, readLike } from "../../../src/kernel/value/json-align.ts"
import { endOf, scanJson, startOf, type Tape } from "../../../src/kernel/value/json-tape.ts"
import { toJson, Value } from "../../../src/kernel/value/value.ts"
import { choices, mutate, SEEDED, spell, tree } from "../../support/json-arbitrary.ts"

const parses = (text: string) => {
  try {
    return (JSON.parse(text), true)
  } catch {
    return false
  }
}

describe("the JSON scanner", () => {
  it("reads what JSON.parse reads, however it is spelled", () => {
    fc.assert(
      fc.property(tree, choices, (node, choose) => {
        const text = spell(node, choose)
        expect(JSON.parse(toJson(Value.ofTape(scanJson(text) as Tape)))).toEqual(JSON.parse(text))
      }),
      SEEDED,
    )
  })

  it("accepts a damaged text exactly when JSON.parse does", () => {
    const damage = fc.constantFrom(...'{}[],:"\\0-+.eEtu \n\0'.split(""), "")
    fc.assert(
      fc.property(tree, choices, fc.nat(), fc.nat(1), damage, (node, choose, place, cut, put) => {
        const text = spell(node, choose)
        const at = place % (text.length + 1)
        const damaged = text.slice(0, at) + put + text.slice(at + cut)
        expect("root" in scanJson(damaged), damaged).toBe(parses(damaged))
      }),
      { ...SEEDED, numRuns: 3000 },
    )
  })

  it("keeps earlier tapes whole while it scans a text larger than its slab", () => {
    const small = scanJson('{"a":[1,2]}') as Tape
    const large = scanJson(JSON.stringify(Array.from({ length: 100_000 }, (_, n) => n))) as Tape
    expect([toJson(Value.ofTape(small)), Value.ofTape(large).children.at(-1)!.text]).toEqual(['{"a":[1,2]}', "99999"])
  })

  it("reads up to the nesting limit and refuses past it", () => {
    const nested = (depth: number) => "[".repeat(depth) + "]".repeat(depth)
    expect(scanJson(nested(LIMITS.nesting))).toHaveProperty("root")
    expect(scanJson(nested(1_000_000))).toEqual({ problem: "the JSON nests deeper than 1000 levels" })
  })
})

describe("aligning two texts", () => {
  it("gives scalars that turn the one into exactly the other, or nothing", () => {
    let aligned = 0
    fc.assert(
      fc.property(tree, choices, (node, choose) => {
        const [text, other] = [spell(node), spell(mutate(mutate(node, choose), choose))]
        const tape = scanJson(text) as Tape
        const changed = alignJson(tape, other)
        if (changed === undefined) return
        aligned++
        const spliced = changed.reduceRight(
          (whole, { token, start, end }) =>
            whole.slice(0, startOf(tape, token)) + other.slice(start, end) + whole.slice(endOf(tape, token)),
          text,
        )
        expect(spliced).toBe(other)
      }),
      SEEDED,
    )
    expect(aligned).toBeGreaterThan(50)
  })

  it("never reads a text otherwise for knowing one like it", () => {
    let shared = 0
    const put = fc.constantFrom(...'07x",:\\ }]e.'.split(""), "", "123", "null")
    fc.assert(
      fc.property(tree, choices, fc.array(fc.tuple(fc.nat(), put), { maxLength: 2 }), (node, choose, edits) => {
        const edited = (text: string, [place, piece]: [number, string]) =>
          text.slice(0, place % (text.length + 1)) + piece + text.slice((place % (text.length + 1)) + 1)
        const other = edits.reduce(edited, spell(mutate(node, choose)))
        const read = readLike(jsonValue(spell(node)), other)
        if (read === undefined) return
        shared++
        expect([read.type, toJson(read)]).toEqual([jsonValue(other).type, toJson(jsonValue(other))])
      }),
      { ...SEEDED, numRuns: 5000 },
    )
    expect(shared).toBeGreaterThan(100)
  })

  it("does not take a renamed key for a value", () => {
    expect(alignJson(scanJson('{"a" :1}') as Tape, '{"b" :1}')).toBeUndefined()
  })
})
