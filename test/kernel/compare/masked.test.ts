import { expect, it } from "vitest"
import { answer, rig } from "../../support/rig.ts"

let calls = 0
const fresh = () => `tk_${1_000_000 + calls++}`
const instant = () => new Date(1_900_000_000_000 + 1000 * calls++).toISOString()
const mail = (to: string) => () => `Sent to ${to}@mail.example, copy ${calls++}`
const [TOKEN, SENT] = [{ match: String.raw`^tk_\d+$` }, { match: String.raw`^Sent to ines@\S+ copy \d+$` }]

it.each([
  ["a match", "token", "pattern", TOKEN, fresh, fresh, "PARITY"],
  ["a mismatch", "token", "pattern", TOKEN, fresh, () => "undefined", "response.body.token"],
  [
    "a match of the token alone",
    "token",
    "pattern",
    { match: String.raw`^\w+$` },
    fresh,
    () => "?",
    "response.body.token",
  ],
  ["a match that legacy's value is not", "token", "pattern", TOKEN, () => "steady", fresh, "response.body.token"],
  ["a match around a secret", "note", "pattern", SENT, mail("ines"), mail("ines"), "PARITY"],
  ["another secret", "note", "pattern", SENT, mail("ines"), mail("tomo"), "response.body.note"],
  ["one format", "secret", "timestamp", {}, instant, instant, "PARITY"],
  ["another format", "secret", "timestamp", {}, instant, () => "2031-01-01", "response.body.secret"],
  ["a distance", "pin", "tolerance", { within: "9" }, () => 1234, () => 1235, "response.body.pin"],
] as const)("a rule on a masked field: %s", async (_, name, kind, more, legacy, candidate, outcome) => {
  const shop = rig({ legacy: () => answer({ [name]: legacy() }), candidate: () => answer({ [name]: candidate() }) })
  await shop.record()
  await shop.rule(`response.body.${name}`, kind, more)
  expect(await shop.outcome()).toBe(outcome)
})
