import MarkdownIt from "markdown-it"
import { SaxesParser } from "saxes"
import { expect, it } from "vitest"
import { annotation, jobSummary } from "../../../src/evidence/ci/github.ts"
import { junitXml } from "../../../src/evidence/ci/junit.ts"
import { answering, judged } from "../../support/bundles.ts"
import { fixtureAt } from "../../support/fixture-sets.ts"

const MARKUP = "\n::error::```]]><b>&lt;\0\uffff[x](y)"

const diverging = async () => {
  const batches = [[fixtureAt("/<i>", '{"a":"b"}')]]
  const { report } = await judged({ batches, candidate: answering(() => JSON.stringify({ a: MARKUP })) })
  return { ...report, verdict: { ...report.verdict, evidenceBundle: `out%0A"${MARKUP}` } }
}

/** The elements and the text, from a parser that refuses what is not well formed. */
function parsed(xml: string) {
  const found = { tags: {} as Record<string, Record<string, string>>, text: "" }
  const parser = new SaxesParser()
  parser.on("opentag", ({ name, attributes }) => void (found.tags[name] = attributes))
  parser.on("text", (text) => void (found.text += text))
  parser.write(xml).close()
  return found
}

it("an annotation is one line, and the runner decodes nothing in it", async () => {
  expect(annotation((await judged({ candidate: answering() })).report.verdict)).toBe(
    "::notice title=parity::✓ shop/items — PARITY (100%25, self-check passed)",
  )
  expect(annotation((await diverging()).verdict)).toMatch(/^::error title=parity::✗ .* → out%250A"\\n.*$/)
})

it("recorded text is text in the job summary", async () => {
  const html = new MarkdownIt({ html: true }).render(jobSummary(await diverging()).repeat(2))
  expect(html.match(/<\w+/g)!.filter((tag) => tag !== "<code")).toEqual(["<h3", "<pre", "<h3", "<pre"])
  expect(html).toContain("]]&gt;&lt;b&gt;&amp;lt;")
})

it("recorded text is text in JUnit XML", async () => {
  const { tags, text } = parsed(junitXml([{ adapter: "shop", unit: "items", report: await diverging() }]))
  expect(Object.keys(tags)).toEqual(["testsuites", "testsuite", "testcase", "failure"])
  expect(tags.failure!.message).toContain('out%0A"\\n::error::```]]><b>&lt;')
  expect(text).toContain("GET /<i>")
  expect(text).toContain("]]><b>&lt;")
})

it("a unit that has no verdict is an error, whatever it is called", () => {
  expect(parsed(junitXml([{ adapter: "shop", unit: "true" }])).tags).toMatchObject({
    testsuite: { tests: "1", errors: "1" },
    testcase: { name: "true" },
    error: { type: "NO_VERDICT" },
  })
})

it("the money figure stands in none of them", async () => {
  const counts = { posted: 199_999, noPostingExpected: 0, gaps: 1, unverifiable: 0, threshold: 0.99999, examples: [] }
  const oracles = [{ name: "bank", source: "bank.csv", window: { from: "a", to: "b" }, ...counts }]
  const { report } = await judged({ candidate: answering(), basis: { oracles } })
  const all = annotation(report.verdict) + jobSummary(report) + junitXml([{ adapter: "shop", unit: "items", report }])
  expect(all).toContain("PARITY")
  expect(all).not.toMatch(/99\.99|bank/)
})
