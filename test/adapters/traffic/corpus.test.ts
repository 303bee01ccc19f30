import { expect, test } from "vitest"
import { refusal, requests, sample, saved } from "./reading.ts"

test("each line is a DECIDE request whose body keeps its spelling", async () => {
  expect(await requests(sample("corpus.ndjson"))).toEqual([
    'DECIDE /caf%C3%A9%2F1 | content-type: application/json | {"id":"café/1","cents":1.50}',
    'DECIDE /7 | content-type: application/json | {"cents":9007199254740993,"id":7}',
  ])
})

test.each([
  ['{"id":"1"}', "the same id at lines 1 and 3"],
  ['{"id":"b",', "line 3: the JSON ends early"],
  ["[]", "line 3: it is not a JSON object"],
  ['{"inner":{"id":"b"}}', 'line 3: it needs one "id"'],
  ['{"id":"b","id":"c"}', 'line 3: it needs one "id"'],
  ['{"id":"\\ud800"}', 'line 3: it needs one "id"'],
  [`{"id":"b","deep":${"[".repeat(2000)}`, "line 3: the JSON nests deeper"],
])("a bad line fails the whole corpus (%#)", async (line, problem) => {
  expect(await refusal(saved("events.txt", `{"id":1}\n\n${line}\n`))).toContain(problem)
})

test("a corpus may be one JSON array", async () => {
  expect(await requests(saved("events.json", '[\n  {"id": "a", "n": [1.50]},\n  {"id": "b"}\n]'))).toEqual([
    'DECIDE /a | content-type: application/json | {"id": "a", "n": [1.50]}',
    'DECIDE /b | content-type: application/json | {"id": "b"}',
  ])
  expect(await refusal(saved("events.json", '[{"id":1},{"id":1}]'))).toContain("the same id at items 1 and 2")
})
