import { createEngine } from "../willrun.js";

const cluster = await (await fetch("cluster.yaml")).text();
const engine = await createEngine({ cluster });
const form = document.querySelector("form");

/** How the path of a finding ends, for each input. */
const PATHS = { job: "metadata.name", team: "labels.team", memory: "limits.memory", gpus: "[nvidia.com/gpu]" };

function manifestOf({ job, team, memory, gpus }) {
  const container = {
    name: "main",
    image: "pytorch/pytorch:2.5.1-cuda12.4-cudnn9-runtime",
    command: ["python", "embed.py"],
    resources: { limits: { cpu: 4, memory, "nvidia.com/gpu": gpus } },
  };
  return {
    apiVersion: "batch/v1",
    kind: "Job",
    metadata: { name: job, labels: { team } },
    spec: { template: { spec: { restartPolicy: "Never", containers: [container] } } },
  };
}

function check() {
  const manifest = manifestOf(Object.fromEntries(new FormData(form)));
  const { diagnostics, summary } = engine.check(manifest);
  for (const [name, ending] of Object.entries(PATHS)) {
    const finding = diagnostics.find(({ path }) => path.endsWith(ending));
    document.getElementById(`${name}-note`).textContent = finding?.message.replaceAll("`", "") ?? "";
    form.elements[name].ariaInvalid = finding?.severity === "error";
  }
  const pool = engine.plan(manifest).workloads[0]?.placement?.pools[0];
  form.querySelector("button").disabled = summary.errors > 0;
  form.querySelector("output").value = summary.errors === 0 && pool ? `Runs on ${pool.machineType}` : "Will not run";
}

form.addEventListener("input", check);
form.addEventListener("submit", (event) => event.preventDefault());
check();
