import { expect, it } from "vitest"
import { cloneOf } from "../support/labs.ts"

it("a Java 8 service is recorded and verified from the same kind of manifest", async () => {
  const project = cloneOf("tariff")
  await project.must("mask", "approve", "tariff", "postage", "--by", "test", "--reason", "made-up prices")
  await project.must("record", "tariff", "postage", "--from", "labs/tariff/postage.http")
  expect(await project.ci("verify", "tariff", "postage")).toMatchObject({ verdict: "PARITY", sampleSize: 7 })
  expect(project.read(".harness/labs/tariff/boot.log")).toContain("Tariff on Java 1.8")
})
