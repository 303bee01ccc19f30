import { Effect } from "effect"
import { execFileSync } from "node:child_process"
import fs from "node:fs"
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest"
import { composeFile } from "../../../src/lab/runtime/engines/compose-file.ts"
import { loadStack } from "../../../src/lab/runtime/stack/stack.ts"
import { tool } from "../../support/tools.ts"
import { labContract, labSubject } from "./contract.ts"
import { APP, labBench } from "./workbench.ts"

const IMAGE = `ruby:2.4@sha256:${"a".repeat(64)}`
const manifest = { compose: { gate: IMAGE }, credentials: ["DB_PASS"], services: { app: { ...APP, image: IMAGE } } }

it("generates a file that Compose accepts, with every container confined", async () => {
  const { project } = labBench(manifest)
  const stack = await Effect.runPromise(loadStack(project.root, "demo"))
  project.write("compose.json", JSON.stringify(composeFile(stack, "/tmp/parity-lab-A1b2C3")))
  const config = (...flags: string[]) =>
    JSON.parse(
      execFileSync(tool("docker-compose"), ["--file", "compose.json", ...flags, "config", "--format", "json"], {
        cwd: project.root,
        env: { DOCKER_HOST: `unix://${project.path("no-engine")}`, HOME: project.root },
        encoding: "utf8",
      }),
    )
  const { services, networks } = config("--profile", "lab-demo")
  const confined = { image: IMAGE, user: "65534:65534", read_only: true, cap_drop: ["ALL"], pull_policy: "never" }
  expect(services).toMatchObject({
    "lab.gate": { ...confined, networks: { lab: null } },
    app: { ...confined, network_mode: "service:lab.gate", volumes: [{ target: "/lab", read_only: true }] },
  })
  expect(Object.values(networks)).toMatchObject([{ internal: true }])
  expect(JSON.stringify(services)).not.toContain('"ports"')
  expect(config().services).toEqual({})
})

it("fails with the client's own words, and takes down whatever it may have started", async () => {
  const bench = labBench(manifest)
  const calls = bench.project.path("calls")
  const client = `echo "$* DB_PASS=$DB_PASS" >> ${calls}; echo "Cannot connect to the Docker daemon"; exit 1`
  bench.project.write("bin/docker", `#!/bin/sh\n${client}\n`)
  fs.chmodSync(bench.project.path("bin/docker"), 0o755)
  vi.stubEnv("PATH", `${bench.project.path("bin")}:${process.env.PATH}`)
  onTestFinished(() => void vi.unstubAllEnvs())
  expect((await bench.refusal()).detail).toContain("It said: Cannot connect to the Docker daemon")
  expect(bench.project.read("calls")).toMatch(
    /^compose --file \S+ --profile lab-demo up --detach DB_PASS=\w{32}\ncompose --project-name parity-lab-\w+ down /,
  )
})

// Only an engine on this machine's own socket counts, whatever DOCKER_HOST or a Docker context may name.
const SOCKET = "/var/run/docker.sock"

if (fs.existsSync(SOCKET)) {
  describe("Compose as a Lab", () => {
    let image = ""
    beforeAll(() => {
      vi.stubEnv("DOCKER_HOST", `unix://${SOCKET}`)
      vi.stubEnv("DOCKER_CONTEXT", undefined)
      const docker = (...args: string[]) => execFileSync("docker", args, { encoding: "utf8" }).trim()
      docker("pull", "--quiet", "alpine/socat")
      image = docker("image", "inspect", "--format", "{{index .RepoDigests 0}}", "alpine/socat")
    })
    afterAll(() => void vi.unstubAllEnvs())
    labContract(labSubject((app) => ({ compose: { gate: image }, services: { app: { ...app, image } } })))
  })
} else {
  const notice = `NOT RUN: the Lab contract on Compose, since there is no Docker engine at ${SOCKET}`
  process.stderr.write(`${process.env.GITHUB_ACTIONS ? "::warning::" : ""}${notice}\n`)
  it.todo(notice)
}
