import { FastCheck as fc } from "effect"
import MarkdownIt from "markdown-it"
import { expect, test } from "vitest"
import { code, prose, table } from "../../../src/evidence/render/markdown.ts"
import { declaredPercent, percent } from "../../../src/evidence/render/numbers.ts"
import { visible } from "../../../src/kernel/model/text.ts"

const parser = new MarkdownIt({ html: true, linkify: true }).set({ linkify: true })
parser.linkify.set({ fuzzyLink: false })

const PIECES = [
  ..."`|\\*_[]()<>!#&~. a\n\u001b\u202e",
  "``",
  "<b>",
  "&amp;",
  "http://a.example/x",
  "a@b.example",
  "[x](y)",
]
const nasty = fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 12 }).map((pieces) => pieces.join(""))
const seeded = { seed: 11, numRuns: 3000 }

const cellsOf = (lines: string[]) =>
  parser
    .parse(lines.join("\n"), {})
    .filter(({ type }) => type === "inline")
    .map(({ children }) => children!)

test("any text is one code span in one cell, and reads as it was", () => {
  fc.assert(
    fc.property(
      nasty.filter((text) => text.trim() !== ""),
      (text) => {
        const [, , cell, neighbour] = cellsOf(table(["a", "b"], [[code(text), "end"]]))
        expect(cell).toMatchObject([{ type: "code_inline", content: visible(text) }])
        expect(neighbour).toMatchObject([{ content: "end" }])
      },
    ),
    seeded,
  )
})

test("any sentence is only text and code, and loses nothing but its quotes", () => {
  fc.assert(
    fc.property(nasty, (text) => {
      const [tokens, ...others] = cellsOf([`- Reason: ${prose(text)} end`])
      expect(others).toEqual([])
      expect(tokens!.filter(({ type }) => !["text", "code_inline"].includes(type))).toEqual([])
      const bare = (line: string) => line.replace(/[` ]/g, "")
      expect(bare(tokens!.map(({ content }) => content).join(""))).toBe(bare(`Reason: ${visible(text)} end`))
    }),
    seeded,
  )
})

test("an ordinary sentence stays as it is", () => {
  const sentence = "Run `harness selfcheck` for created_at (order.id), or record again."
  expect(prose(sentence)).toBe(sentence)
})

test.each([
  [1, "100%"],
  [0, "0%"],
  [0.29, "29%"],
  [299 / 300, "99.66%"],
  [0.99999, "99.999%"],
  [1 - 1e-15, "99.9999%"],
])("the rate %d reads %s", (rate, text) => expect(percent(rate)).toBe(text))

test("a threshold keeps its digits", () => expect(declaredPercent(0.99995)).toBe("99.995%"))
