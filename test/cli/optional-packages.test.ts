import fs from "node:fs"
import path from "node:path"
import { expect, it, vi } from "vitest"
import { Project, shop } from "../support/project.ts"
import { freePort, json } from "../support/servers.ts"

/** The executable as a local user has it: beside every package but the optional ones. */
function installedWithoutSdks() {
  const { root, path: at } = new Project()
  fs.cpSync(path.dirname(process.env.HARNESS_BIN!), root, {
    recursive: true,
    filter: (file) => !path.basename(file).includes(".cache"),
  })
  fs.writeFileSync(at("package.json"), '{ "type": "module" }')
  fs.mkdirSync(at("node_modules"))
  for (const name of fs.readdirSync("node_modules").filter((name) => !/^@(temporalio|aws-sdk)$/.test(name))) {
    fs.symlinkSync(path.resolve("node_modules", name), at(`node_modules/${name}`))
  }
  return at("harness.js")
}

it("loads neither optional SDK for a local verify", async () => {
  const { project } = await shop({ legacy: json({}) })
  project.write(
    "spy.cjs",
    'process.on("exit", () => require("fs").writeFileSync("loaded", Object.keys(require.cache).join()))',
  )
  project.write("traffic.sh", "curl http://localhost/\n")
  await project.must("record", "shop", "items", "--from", "traffic.sh")
  expect(await project.start(["verify", "shop", "items"], { NODE_OPTIONS: "-r ./spy.cjs" }).done).toMatchObject({
    code: 0,
  })
  expect(project.read("loaded")).toContain("libsql")
  expect(project.read("loaded")).not.toMatch(/@temporalio|@aws-sdk/)
})

it("verifies locally without Temporal's and AWS's SDKs, and names the one that a setting needs", async () => {
  vi.stubEnv("HARNESS_BIN", installedWithoutSdks())
  vi.stubEnv("NODE_PATH", "")
  const { project, record, verify } = await shop({ legacy: json({}) })
  await record()
  expect(await verify()).toMatchObject({ verdict: "PARITY" })

  const address = `127.0.0.1:${await freePort()}`
  const fleet = { store: { s3: { bucket: "none", endpoint: `http://${address}` } }, runner: { temporal: { address } } }
  project.configure({ adapters: {}, ...fleet })
  const advice = (name) => ({ code: 3, stderr: expect.stringContaining(`npm install ${name}`) })
  expect(await project.run("fixtures", "list")).toMatchObject(advice("@aws-sdk/client-s3"))
  expect(await project.run("worker")).toMatchObject(advice("@temporalio/"))
})
