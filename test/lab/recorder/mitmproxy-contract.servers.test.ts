import { Layer } from "effect"
import path from "node:path"
import { beforeAll, vi } from "vitest"
import { RecorderMitmproxy } from "../../../src/lab/recorder/mitmproxy.ts"
import { scratchFolder } from "../../support/project.ts"
import { workspaceAt } from "../../support/settings.ts"
import { tool } from "../../support/tools.ts"
import { overHttp, recorderContract } from "./contract.ts"

beforeAll(() => void vi.stubEnv("PATH", `${path.dirname(tool("mitmproxy", "mitmdump"))}:${process.env.PATH}`))

recorderContract("mitmproxy", () => overHttp(Layer.provide(RecorderMitmproxy, workspaceAt(scratchFolder()))))
