// npm run webhook -- [the flags of willrun-webhook]
import { spawn } from "node:child_process";
import { once } from "node:events";
import { buildPackage, buildWebhook } from "../lib/outputs.js";
import { inRoot } from "../lib/paths.js";

export default async function webhook(args: string[]): Promise<void> {
  await buildPackage(args.includes("--quick"));
  await buildWebhook();

  const flags = args.filter((flag) => flag !== "--quick");
  const server = spawn(process.execPath, [inRoot("dist/webhook/main.js"), ...flags], {
    // npm moves to the checkout, but the user's relative paths start from where they typed the command.
    cwd: process.env.INIT_CWD,
    stdio: "inherit",
  });
  for (const signal of ["SIGINT", "SIGTERM"] as const) process.on(signal, () => server.kill(signal));
  const [status] = await once(server, "exit");
  process.exitCode = status ?? 1;
}
