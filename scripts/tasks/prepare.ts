// What npm runs before it packs the repository, as it does to install it from a git URL.
import { buildPackage, buildWebhook } from "../lib/outputs.js";

export default async function prepare(): Promise<void> {
  await buildPackage(false);
  await buildWebhook();
}
