// The folder that each real editor opens.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

/** Its one fault follows an emoji, on a line that ends in CRLF. */
export const JOB = `apiVersion: batch/v1
kind: Job
metadata: {name: train}
spec:
  parallelism: 4
  template:
    spec:
      restartPolicy: Never
      hostIPC: true
      containers:
        - {name: main, image: train, args: [🚀], resources: {limits: {nvidia.com/gpu: 8, cpu: 8, memory: 64GiB}}}
`.replaceAll("\n", "\r\n");

export function cluster(machine: string): string {
  return `{apiVersion: willrun/v1, kind: ClusterFacts, pools: [{name: gpu, machineType: ${machine}, maxNodes: 4}]}`;
}

export class Project {
  /** It also holds the editor's own settings and state. */
  readonly home = mkdtempSync(join(tmpdir(), "willrun-editor-"));
  readonly folder = join(this.home, "work");
  readonly job = join(this.folder, "jobs/train.yaml");

  constructor() {
    this.write("work/jobs/train.yaml", JOB);
    this.write("work/.willrun.yaml", "cluster: [cluster]");
    this.write("work/cluster/pools.yaml", cluster("p4d.24xlarge"));
  }

  get environment(): Record<string, string> {
    const places = ["CONFIG", "DATA", "STATE", "CACHE"].map((kind) => [`XDG_${kind}_HOME`, join(this.home, kind)]);
    return { ...process.env, HOME: this.home, ...Object.fromEntries(places) };
  }

  write(name: string, content: string): void {
    mkdirSync(dirname(join(this.home, name)), { recursive: true });
    writeFileSync(join(this.home, name), content);
  }

  remove(): void {
    rmSync(this.home, { recursive: true, force: true, maxRetries: 10 });
  }
}
