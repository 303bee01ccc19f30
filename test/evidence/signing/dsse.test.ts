import { describe, expect, test } from "vitest"
import { preAuthEncoding, seal, unseal } from "../../../src/evidence/signing/dsse.ts"
import { generateSigningKey } from "../../../src/evidence/signing/key.ts"
import { attest, openAttestation } from "../../../src/evidence/signing/statement.ts"
import { canonicalJson, sha256 } from "../../../src/kernel/model/hash.ts"

const [key, stranger] = [generateSigningKey(), generateSigningKey()]

describe("an envelope", () => {
  const envelope = seal("text/plain", "päyload €", key)

  test("counts lengths in bytes", () => {
    expect(preAuthEncoding("tÿpe", Buffer.from("€😀")).toString()).toBe("DSSEv1 5 tÿpe 7 €😀")
  })

  test("opens under its signer's key, and under no other", () => {
    const content = { keyId: key.id, content: "päyload €" }
    expect(unseal("text/plain", envelope, [stranger, key])).toEqual({ status: "trusted", ...content })
    expect(unseal("text/plain", envelope, [stranger])).toEqual({ status: "unknown-signer", ...content })
  })

  test("is altered by any flipped bit", () => {
    for (let bit = 0; bit < envelope.length * 8; bit++) {
      const bytes = Buffer.from(envelope)
      bytes[bit >> 3]! ^= 1 << (bit & 7)
      expect(unseal("text/plain", bytes.toString(), [key]).status, `bit ${bit}`).toBe("altered")
    }
  })

  test.each([
    ["white space", `${envelope}\n`],
    ["an added member", envelope.replace("{", '{"a":1,')],
    ["dropped padding", envelope.replace('=="', '"')],
    ["another type of payload", seal("text/html", "päyload €", key)],
  ])("is altered by %s", (_, text) => expect(unseal("text/plain", text, [key]).status).toBe("altered"))
})

describe("a statement", () => {
  const statement = {
    subjects: new Map([
      ["b", sha256("2")],
      ["ä", sha256("1")],
    ]),
    predicate: { version: 1 },
  }

  test("comes back as it was", () => {
    expect(openAttestation("one", attest("one", statement, key), [key])).toMatchObject({ content: statement })
  })

  test("never passes for one of another kind", () => {
    expect(openAttestation("other", attest("one", statement, key), [key]).status).toBe("altered")
  })
})

describe("canonical JSON follows RFC 8785", () => {
  test("keys sort by UTF-16 code unit, at every depth", () => {
    const value = { "\uff5e": 0, "😀": 0, é: 0, a: [{ z: 0, B: 0 }], 9: 0, 10: 0, "": 0 }
    expect(canonicalJson(value)).toBe('{"":0,"10":0,"9":0,"a":[{"B":0,"z":0}],"é":0,"😀":0,"\uff5e":0}')
  })

  test("numbers take their shortest form", () => {
    expect(canonicalJson(JSON.parse("[2.500,-0,1E21,1e20,0.00000012,3e-6]"))).toBe(
      "[2.5,0,1e+21,100000000000000000000,1.2e-7,0.000003]",
    )
  })

  test("text is escaped only where it must be, and is not normalized", () => {
    expect(canonicalJson('\b\u001f"\\/\u007f\u2028e\u0301')).toBe('"\\b\\u001f\\"\\\\/\u007f\u2028e\u0301"')
  })
})
