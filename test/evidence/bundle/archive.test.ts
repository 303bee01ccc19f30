import { Zstd } from "@hpcc-js/wasm-zstd"
import fs from "node:fs"
import path from "node:path"
import { Readable } from "node:stream"
import { buffer } from "node:stream/consumers"
import tar from "tar-stream"
import { expect, test } from "vitest"
import { packFolder, unpackArchive } from "../../../src/evidence/bundle/archive.ts"
import { BundleDamaged } from "../../../src/evidence/bundle/layout.ts"
import { evidenceDesk } from "../../support/bundles.ts"
import { scratchFolder } from "../../support/project.ts"

async function packed(folder: string) {
  const file = path.join(scratchFolder(), "bundle.tar.zst")
  await packFolder(folder, "root", file)
  return file
}

async function archiveOf(...entries: Array<Parameters<tar.Pack["entry"]>[0]>) {
  const pack = tar.pack()
  for (const header of entries) pack.entry(header, header.type === undefined ? Buffer.alloc(header.size ?? 1) : "")
  pack.finalize()
  return Buffer.from((await Zstd.load()).compress(await buffer(pack as never)))
}

const unpack = (bytes: Uint8Array, into = scratchFolder()) => unpackArchive(Readable.from([bytes]), into)

test("an archive audits, and is the same bytes whenever and wherever it is packed", async () => {
  const desk = evidenceDesk()
  const folder = await desk.bundle()
  const file = await packed(folder)
  expect((await desk.audit(file)).result).toBe("holds")
  const copy = await unpack(fs.readFileSync(file))
  fs.utimesSync(path.join(copy, "verdict.json"), 1e9, 1e9)
  const again = await Promise.all([packed(copy), packed(folder)])
  for (const other of again) expect(fs.readFileSync(other).equals(fs.readFileSync(file))).toBe(true)
})

test("any flipped byte of an archive is noticed, and so is a cut", async () => {
  const folder = scratchFolder()
  fs.writeFileSync(path.join(folder, "a.txt"), "text")
  const bytes = fs.readFileSync(await packed(folder))
  for (const at of bytes.keys()) {
    await expect(unpack(bytes.with(at, bytes[at]! ^ 1)), `byte ${at}`).rejects.toBeInstanceOf(BundleDamaged)
  }
  await expect(unpack(bytes.subarray(0, 50))).rejects.toBeInstanceOf(BundleDamaged)
})

test.each([
  [/leads out/, [{ name: "../outside" }]],
  [/leads out/, [{ name: "/outside" }]],
  [/leads out/, [{ name: "a\\..\\..\\outside" }]],
  [/is a symlink/, [{ name: "a", type: "symlink", linkname: ".." }, { name: "a/outside" }]],
  [/is a link/, [{ name: "a", type: "link", linkname: "../outside" }]],
  [/EEXIST/, [{ name: "a" }, { name: "./a" }]],
  [/expands far more/, [{ name: "a", size: 80 * 1024 * 1024 }]],
] as const)("an archive is refused: %s", async (problem, entries) => {
  const parent = scratchFolder()
  fs.mkdirSync(path.join(parent, "inside"))
  const unpacking = unpack(await archiveOf(...entries), path.join(parent, "inside"))
  await expect(unpacking).rejects.toMatchObject({ problem: expect.stringMatching(problem) })
  expect(fs.readdirSync(parent)).toEqual(["inside"])
})

test("a frame that asks for a huge window is refused", async () => {
  const frame = Buffer.concat([Buffer.from("28b52ffd00a0f90000", "hex"), Buffer.alloc(31)])
  await expect(unpack(frame)).rejects.toMatchObject({ problem: expect.stringMatching(/window/) })
})

test("a source that fails is not mistaken for a damaged archive", async () => {
  const reset = new Error("connection reset")
  const source = new Readable({ read: () => void source.destroy(reset) })
  await expect(unpackArchive(source, scratchFolder())).rejects.toBe(reset)
})
