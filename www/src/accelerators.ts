// Generated from src/catalog/accelerators.rs by `UPDATE_DOCS=1 cargo test machines`.
export const ACCELERATORS = [
  { resource: "nvidia.com/gpu", title: "NVIDIA GPU", unit: "GPU" },
  { resource: "amd.com/gpu", title: "AMD GPU", unit: "GPU" },
  { resource: "habana.ai/gaudi", title: "Intel Gaudi device", unit: "Gaudi device" },
  { resource: "aws.amazon.com/neuron", title: "Neuron device", unit: "Neuron device" },
  { resource: "aws.amazon.com/neuroncore", title: "Neuron core", unit: "Neuron core" },
  { resource: "google.com/tpu", title: "Google TPU chip", unit: "TPU chip" },
];
