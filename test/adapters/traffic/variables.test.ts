import { Effect } from "effect"
import path from "node:path"
import { afterEach, expect, test, vi } from "vitest"
import { assignedBy } from "../../../src/adapters/traffic/scripts.ts"
import { entries, reading, requests, saved, shown } from "./reading.ts"

afterEach(() => void vi.unstubAllEnvs())

const under = (env: string | undefined, file: string) =>
  Effect.runPromise(
    Effect.match(reading(file, undefined, env), { onSuccess: (all) => all.map(shown), onFailure: (e) => e.message }),
  )

const EDITORS = {
  "http-client.env.json": JSON.stringify({
    $shared: { page: 2 },
    dev: { base: "http://a.example/v1", key: "public", same: "s" },
    prod: { base: "http://b.example/v2", same: "s" },
  }),
  "http-client.private.env.json": JSON.stringify({ dev: { key: "private" } }),
}

test.each([
  ["dev", "GET {{base}}/{{key}}?p={{page}}", ["GET /v1/private?p=2"]],
  ["dev", "@key = own\nGET /{{key}}", ["GET /own"]],
  [undefined, "GET /{{same}}/{{page}}", ["GET /s/2"]],
  [undefined, "GET {{base}}/a", expect.stringMatching(/env\.json: dev, prod\.\nChoose one with --env/)],
  ["prd", "GET /a", expect.stringContaining("Did you mean prod?")],
])("under the editors' environment %s, reads %j", async (env, text, expected) => {
  expect(await under(env, saved("a.http", text, EDITORS))).toEqual(expected)
})

test.each([
  [
    JSON.stringify({
      values: [
        { key: "a", value: "1" },
        { key: "b", value: "off", enabled: false },
      ],
    }),
  ],
  ['# note\nexport a="1"\n'],
])("an environment's file wins over a collection's variables: %j", async (content) => {
  const variable = ["a", "b"].map((key) => ({ key, value: "own" }))
  const file = saved("c.json", { variable, item: [{ request: "/{{a}}/{{b}}" }] }, { env: content })
  expect(await under(path.join(path.dirname(file), "env"), file)).toEqual(["GET /1/own"])
})

test("fills a cassette's placeholders and an OpenAPI document's required parameters", async () => {
  vi.stubEnv("HARNESS_VAR_ID", "7")
  const interactions = ["/<ID>/<OTHER>", "<<HOST>>a"].map((uri) => ({ request: { method: "get", uri } }))
  expect(await requests(saved("a.json", { interactions }))).toEqual([
    "GET /7/<OTHER>",
    "interaction 2: the variable HOST has no value (set HARNESS_VAR_HOST)",
  ])
  const paths = { "/{ID}": { get: { parameters: [{ name: "ID", in: "path" }] } } }
  expect(await requests(saved("a.json", { openapi: "3.0.0", paths }))).toEqual(["GET /7"])
})

test.each([
  ['client.global.set("a", response.body["data"][0].id)', "{{r.response.body.$.data[0].id}}"],
  ['client.global.set("a", response.headers.valueOf("Location"))', "{{r.response.headers.Location}}"],
  [
    "var d = JSON.parse(responseBody); d = d.user; postman.setGlobalVariable('a', d?.id)",
    "{{r.response.body.$.user.id}}",
  ],
  ["const { t } = pm.response.json(); if (t) pm.environment.set('a', `Bearer ${t}`)", "Bearer {{r.response.body.$.t}}"],
  ["// pm.globals.set('b', 1)\npm.variables.set('a', 'n' + 5)", "n5"],
  ["pm.environment.set('a', pm.response.json().n + 1)", undefined],
  ["pm.environment.set('a', pm.response.json().list.find(isNew).id)", undefined],
  ["pm.environment.set('a', process.exit(1))", undefined],
])("reads the script %j", (script, template) => {
  expect(assignedBy(script, "r")).toEqual([["a", template]])
})

const answer = (body: object) => ({ status: 200, headers: [], body: Buffer.from(JSON.stringify(body)) })

test("a .http file's scripts hand a value of an answer to later requests", async () => {
  const text = `< {% request.variables.set("v", "1") %}\nPOST /{{v}}\n\n> {%\n client.global.set("t", response.body.t)\n%}\n###\nGET /{{t}}`
  const [login, next] = await entries(saved("a.http", text))
  login.answered(answer({ t: "{{v}}" }))
  expect([login, next.completed()].map(shown)).toEqual(["POST /1", "GET /{{v}}"])
})

test("a collection's script keeps the last value that an answer had", async () => {
  const event = [
    { listen: "test", script: { exec: ["const { t } = pm.response.json()", "if (t) pm.globals.set('t', t)"] } },
  ]
  const item = [{ request: "/login" }, { item: [{ request: "/other" }, { request: "/{{t}}" }] }]
  const [login, other, last] = await entries(saved("c.json", { event, item, variable: [{ key: "t", value: "stale" }] }))
  login.answered(answer({ t: "fresh" }))
  other.answered(answer({}))
  expect([last.place, shown(last.completed())]).toEqual(["request 2.2", "GET /fresh"])
})
