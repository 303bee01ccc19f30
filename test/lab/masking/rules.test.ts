import { expect, it } from "vitest"
import { sha256 } from "../../../src/kernel/model/hash.ts"
import { DETECTORS } from "../../../src/lab/masking/rules/detectors.ts"
import { NAMES } from "../../../src/lab/masking/rules/names.ts"
import { BUILT_IN_RULES } from "../../../src/lab/masking/sign-offs.ts"
import { record } from "../../support/masking.ts"

// Stored sets and sign-offs depend on both of these. To change either, raise BUILT_IN_RULES.

it("the built-in rules are those that their version stands for", () => {
  const tables = JSON.stringify([NAMES, DETECTORS], (_, value) => (value instanceof RegExp ? String(value) : value))
  expect([BUILT_IN_RULES, sha256(tables).slice(0, 23)]).toMatchInlineSnapshot(`
    [
      1,
      "sha256:771fc807eb6ee8f1",
    ]
  `)
})

it("a key gives the same tokens and digests in every release", () => {
  expect(record({ body: { email: "ines@mail.example", pin: 1234 } }).text).toMatchInlineSnapshot(
    `"{"email":"masked_email_btyswiyjkbejvjfhdxlj","pin":709204492288380378355742e-777}"`,
  )
  expect(record({ body: Buffer.from([0xff]) }).observed.response.body).toMatchInlineSnapshot(`
    {
      "digest": "hmac-sha256:0306517946cfe3982df25057f7d0d19506a105b9156d4c69a836aab40d35a223",
      "kind": "digest",
      "size": 1,
    }
  `)
})
