// Makes a case: a plain object, a few parts laid over it, and up to two mutations, mostly inside those parts.
import { readFileSync } from "node:fs";
import { load } from "js-yaml";
import type { Random } from "./random.js";

const read = (name) => load(readFileSync(new URL(name, import.meta.url), "utf8"));
const PARTS = read("parts.yaml");
const VALUES = read("values.yaml");

const WEIGHTED_KINDS = Object.entries({
  Pod: 16,
  Job: 10,
  CronJob: 4,
  Deployment: 3,
  StatefulSet: 3,
  DaemonSet: 2,
  ReplicaSet: 1,
  ResourceQuota: 1,
  LimitRange: 1,
}).flatMap(([kind, weight]) => Array(weight).fill(kind));
const FREE_KEYED =
  /^(labels|annotations|matchLabels|nodeSelector|options|requests|limits|hard|min|max|default|defaultRequest)$/;

export function generate(random: Random) {
  const { object, targets } = plainObject(random.pick(WEIGHTED_KINDS));
  const laid = Array.from({ length: 1 + random.below(4) }, () => {
    const [name, holder] = random.pick(targets);
    const part = structuredClone(random.pick(PARTS[name]));
    return lay(
      holder,
      name === "volume" ? { volumes: [{ name: `extra${random.pick(["", "2", "3"])}`, ...part }] } : part,
    );
  });
  for (let left = random.pick([0, 1, 1, 1, 1, 1, 2, 2]); left > 0; left--) {
    const everywhere = [object.metadata, object.spec].flatMap((node) => slotsIn(node, ""));
    const slots = random.below(5) === 0 ? everywhere : random.pick(laid).filter(({ holder, key }) => key in holder);
    if (slots.length > 0) mutate(random.pick(slots), everywhere, random);
  }
  return JSON.parse(JSON.stringify(object));
}

/** `targets` says which parts can be laid where. One that stands twice is chosen twice as often. */
function plainObject(kind) {
  const metadata = { name: "train" };
  const make = (apiVersion, spec, targets) => ({
    object: { apiVersion, kind, metadata, spec },
    targets: [["metadata", metadata], ...(PARTS[kind] ? Array(3).fill([kind, spec]) : []), ...targets],
  });
  if (kind === "ResourceQuota" || kind === "LimitRange") return make("v1", {}, []);

  const main = { name: "main", image: "train:1" };
  const volumes = [{ name: "data", persistentVolumeClaim: { claimName: "data" } }];
  const pod = { serviceAccountName: "trainer", containers: [main], volumes };
  const template = { metadata: kind === "Pod" ? metadata : {}, spec: pod };
  template.metadata.labels = { app: "train" };
  const inPod = [
    ["podMetadata", template.metadata],
    ...Array(4).fill(["container", main]),
    ...Array(4).fill(["pod", pod]),
    ...Array(3).fill(["volume", pod]),
  ];
  if (kind === "Pod") return make("v1", pod, inPod);
  if (!kind.endsWith("Job")) return make("apps/v1", { selector: { matchLabels: { app: "train" } }, template }, inPod);

  pod.restartPolicy = "Never";
  const job = { template };
  if (kind === "Job") return make("batch/v1", job, inPod);
  return make("batch/v1", { schedule: "0 2 * * *", jobTemplate: { spec: job } }, [["Job", job], ...inPod]);
}

/** Maps merge and lists join. Gives the slots that the part has filled. */
function lay(holder, part, field = "") {
  return Object.entries(part).flatMap(([key, value]) => {
    const existing = holder[key];
    if (Array.isArray(existing) && Array.isArray(value)) {
      const first = existing.length;
      existing.push(...value);
      return value.flatMap((_, index) => slotsAt(existing, first + index, key));
    }
    if (isCollection(existing) && isCollection(value)) return lay(existing, value, key);
    holder[key] = value;
    return slotsAt(holder, key, field);
  });
}

/** A slot is a place that holds a value; `field` is the key of its holder. */
function slotsAt(holder, key, field) {
  return [{ holder, key, field }, ...slotsIn(holder[key], Array.isArray(holder) ? field : key)];
}

function slotsIn(node, field) {
  if (!isCollection(node)) return [];
  return (Array.isArray(node) ? [...node.keys()] : Object.keys(node)).flatMap((key) => slotsAt(node, key, field));
}

function mutate(slot, everywhere, random) {
  const { holder, key, field } = slot;
  const [value, isItem] = [holder[key], Array.isArray(holder)];
  const roll = random.below(10);
  if (roll === 0 || (roll < 3 && isCollection(value))) {
    if (isItem) holder.splice(key, 1);
    else delete holder[key];
  } else if (roll === 1 && !isItem && FREE_KEYED.test(field)) {
    delete holder[key];
    holder[random.below(3) === 0 ? oddString(random) : random.pick(VALUES.keys)] = value;
  } else if (Array.isArray(value)) {
    holder[key] = random.pick([[], [...value, null], value.toReversed(), [...value, ...structuredClone(value)]]);
  } else if (isCollection(value)) {
    holder[key] = roll < 5 ? {} : { ...cousinOf(slot, random), ...value };
  } else {
    holder[key] = otherScalar(slot, everywhere, random);
  }
}

/** Another map of the same sort, whose fields give the map two sources, two actions or options that clash. */
function cousinOf({ holder, key, field }, random) {
  const sortOf = (slot) => String(Array.isArray(slot.holder) ? slot.field : slot.key).replace(/.*Probe$/, "probe");
  const named = { containers: PARTS.container, initContainers: PARTS.container, volumes: PARTS.volume };
  const sort = sortOf({ holder, key, field });
  const alike = PART_SLOTS.filter((slot) => sortOf(slot) === sort).map((slot) => slot.holder[slot.key]);
  const cousins = (named[sort] ?? alike).filter((cousin) => isCollection(cousin) && !Array.isArray(cousin));
  return structuredClone(random.pick(cousins));
}

function otherScalar({ holder, key, field }, everywhere, random) {
  const value = holder[key];
  const name = Array.isArray(holder) ? field : key;
  if (typeof value === "boolean") return !value;
  if (Object.hasOwn(VALUES.byField, name) && random.below(3) > 0) return random.pick(VALUES.byField[name]);
  if (/^(requests|limits|hard|min|max|default.*|maxLimit.*)$/.test(field) || /^(divisor|sizeLimit)$/.test(name)) {
    if (name !== "type") return random.pick(VALUES.quantities);
  }
  const namesakes = everywhere.filter((slot) => slot.key === key && slot.holder !== holder);
  if (namesakes.length > 0 && random.below(4) === 0) {
    const namesake = random.pick(namesakes);
    return structuredClone(namesake.holder[namesake.key]);
  }
  if (typeof value === "number") return random.pick(VALUES.numbers);
  return random.below(8) === 0 ? String(value).toLowerCase() : oddString(random);
}

function oddString(random) {
  return random.below(5) === 0 ? "x".repeat(random.pick(VALUES.lengths)) : random.pick(VALUES.strings);
}

function isCollection(value) {
  return typeof value === "object" && value !== null;
}

const PART_SLOTS = slotsIn(PARTS, "");
