//! Every public path of release 108c7a7. This file only has to compile.
#![allow(unused_imports, reason = "importing them is the test")]

mod root {
    use willrun::{CheckOptions, Diagnostic, Engine, Plan, PlanOptions, Report, Setup, SetupError, Severity, Source};
}
mod admission {
    use willrun::admission::{Decision, Outcome, ReviewError, Subject, decide, review};
}
mod admission_live {
    use willrun::admission::live::{WatchedResource, fact, header, resources};
}
mod catalog {
    use willrun::catalog::{
        Accelerator, AcceleratorEntry, Allocatable, AllocatableEntry, Architecture, Band, Label, Machine, MachineEntry,
        MachineList, MachineQuery, Provider, Reservation, Vendor, all, closest, find, of_family, of_provider, search,
    };
}
mod catalog_tpu {
    use willrun::catalog::tpu::{
        ACCELERATOR_LABEL, Cubes, GENERATIONS, Generation, SUB_SLICE_ANNOTATION, Slice, TOPOLOGY_LABEL, TpuRequest,
        chips,
    };
}
mod cel {
    use willrun::cel::{
        Assertion, Breach, CompileError, Declaration, Evidence, Inputs, MAX_BYTES, MAX_DEPTH, MAX_STEPS, Outline,
        Program, Reading, Schema, Scope, Tree, Verdict, Witness, is_unknown, unknown,
    };
}
mod cluster {
    use willrun::cluster::{
        Assumptions, CORDON, Cluster, Coverage, Effect, Facts, Fleet, Found, Kubelet, Label, Labels, Listed, Origin,
        OwnKey, Pool, Provider, Roster, Shape, Store, Supply, Taint,
    };
}
mod cluster_declared {
    use willrun::cluster::declared::{KEYS, POOL_KEYS, flaws};
}
mod cluster_eksctl {
    use willrun::cluster::eksctl::{
        AMI_FAMILIES, AmiFamily, CAPACITY_TYPE_LABEL, CLUSTER_NAME_LABEL, GROUP_NAME_LABEL, MANAGED_GROUP_LABEL,
        NodeGroup, Sizes, WrittenTaint, is_region, is_reserved_label,
    };
}
mod cluster_karpenter {
    use willrun::cluster::karpenter::{
        CAPACITY_TYPE_LABEL, CAPACITY_TYPES, NodeTemplate, OPERATORS, POOL_LABEL, Requirement, capacity,
    };
}
mod cluster_kubelet {
    use willrun::cluster::kubelet::{FULL_PCPUS_ONLY, Kubelet, count_cpus, option_value};
}
mod cluster_labels {
    use willrun::cluster::labels::{HOSTNAME, INSTANCE_TYPE, Label, Labels, NODE_NAME, OLD_INSTANCE_TYPE};
}
mod cluster_policies {
    use willrun::cluster::policies::{AdmissionPolicies, AdmissionPolicy, Binding, Parameter, Resource};
}
mod diagnostic {
    use willrun::diagnostic::{
        Diagnostic, Edit, FINDINGS_LEFT_OUT, Fix, LineIndex, MOST_FINDINGS, ObjectId, Position, Range, Related, Report,
        Severity, Span, Summary, TextEdit,
    };
}
mod diagnostic_words {
    use willrun::diagnostic::words::{and_list, closest, count, or_list, printable, quote};
}
mod document {
    use willrun::document::{
        Arena, Children, Document, Encoding, Fault, FaultKind, Lookup, MAX_ALIAS_NODES, MAX_DEPTH, MAX_DOCUMENT_BYTES,
        MAX_FILE_BYTES, Node, Path, Stored, Syntax, Text, Type, Unreadable, decode, read, read_json,
    };
}
mod document_edit {
    use willrun::document::edit::{Editor, Edits, Refusal, Value, apply, spell};
}
mod document_suspects {
    use willrun::document::suspects::{Suspect, chart_template, control_block, placeholder};
}
mod document_text {
    use willrun::document::text::{ByteSet, Runs, cut, cut_last, is_among, is_same, leading_number, words};
}
mod editor {
    use willrun::editor::{
        Action, ActionKind, Completion, CompletionKind, Completions, Hover, Lens, actions, complete, diagnose, hover,
        lenses,
    };
}
mod editor_form {
    use willrun::editor::form::{
        Change, ChangeError, Choices, Field, FieldId, FieldKind, Form, Gate, GateId, GateStatus, JobForm, RoleForm,
        Subject, Table, change, read,
    };
}
mod engine {
    use willrun::engine::{
        Batch, CheckOptions, Draft, Engine, Fixed, Fixes, GroupPlan, Plan, PlanOptions, PlanOrder, Setup, SetupError,
        Source, Totals, WorkloadPlan,
    };
}
mod engine_recipe {
    use willrun::engine::recipe::{ClusterOptions, ClusterRecipe, RecipeError};
}
mod engine_snapshot {
    use willrun::engine::snapshot::{Parameters, RESOURCES, Reach, Resource, Snapshot, trim};
}
mod kube {
    use willrun::kube::{
        Amount, Amounts, Container, Kind, KubernetesVersion, NotAnObject, Object, Phase, Pod, QosClass, Quantity, Role,
    };
}
mod kube_command {
    use willrun::kube::command::{
        Command, CommandLine, Options, Program, Slip, Value, base_name, is_known, is_python, is_shell, items,
        references, script_position,
    };
}
mod kube_image {
    use willrun::kube::image::Image;
}
mod kube_label {
    use willrun::kube::label::{KUEUE_QUEUE, KeyFault, check_key, check_value};
}
mod kube_name {
    use willrun::kube::name::{NameFault, Shape, index_digits};
}
mod kube_resource {
    use willrun::kube::resource::{
        AMD_GPU, CPU, EFA, EPHEMERAL_STORAGE, GAUDI, MEMORY, NEURON_CORE, NEURON_DEVICE, NVIDIA_GPU, OLD_NEURON_DEVICE,
        PODS, TPU, is_accelerator, is_bytes, is_extended, is_gpu, is_huge_pages, is_neuron, show,
    };
}
mod kube_selector {
    use willrun::kube::selector::{requirement_holds, selects};
}
mod placement {
    use willrun::placement::{
        Clause, Crowding, Misfit, Mismatch, NO_NODES, NodeLayout, Obstacle, Placement, PlacementPlan, PodsOnNode,
        PoolPlan, Reason, Reasons, Shortage, Standing, UnplacedPods, for_each_host, place, plan,
    };
}
mod placement_pinning {
    use willrun::placement::pinning::{ContainerCpus, Cores, CpuManager, Sharing, exclusive_cpus, plan};
}
mod placement_words {
    use willrun::placement::words::{amount, plain};
}
mod policy {
    use willrun::policy::{
        Config, Ignore, Level, Mode, Operation, Request, RuleSetting, Scope, SitePolicy, Subject, admitted, ignores_in,
        may_be_filled_in, pod_of,
    };
}
mod policy_ownership {
    use willrun::policy::ownership::{
        ID_LABEL, NAME_ANNOTATION, Users, id_of, is_isolated, is_protected, is_service_account,
    };
}
mod policy_validating {
    use willrun::policy::validating::{Action, Violation, violations};
}
mod rules {
    use willrun::rules::{
        Check, Context, Example, ExampleKind, FileFault, Finding, Process, Reporter, Rule, all, find,
        may_need_cluster_facts,
    };
}
mod rules_names {
    use willrun::rules::names::DerivedName;
}
mod schema {
    use willrun::schema::{
        Broken, Decoder, Doubt, Fault, Field, Form, Hint, Inspection, NEWEST_KUBERNETES, OLDEST_KUBERNETES,
        POD_TEMPLATE, Problem, Reader, Record, Schemas, Shape, current_version, is_sent_by_arena, newest, suits,
    };
}
mod workload {
    use willrun::workload::{
        Base, Framework, Frameworks, Gang, Group, Member, Owner, Replicas, Workload, adapt, count,
    };
}
mod workload_jobset {
    use willrun::workload::jobset::{ReplicatedJob, claim_templates, spec_of};
}
mod workload_kubeflow {
    use willrun::workload::kubeflow::{Dialect, LivePods, Role, elastic_range};
}
mod workload_kubeflow_arena {
    use willrun::workload::kubeflow::arena::{may_have_own_operator, trainer, trainers_of};
}
mod workload_limit_range {
    use willrun::workload::limit_range::{Defaults, Given, InForce, can_be_overcommitted, stated};
}
mod workload_ray {
    use willrun::workload::ray::{
        HEAD_GROUP, KINDS, Raise, RayCluster, RayGroup, RayJob, SHARED_MEMORY_PATH, Startup, SubmissionMode,
        autoscaler_config, generated_suffix, has_worker_list, is_mig_slice, mount_at, named, node_resources,
        offers_tpus, start_option,
    };
}
mod workload_ray_added {
    use willrun::workload::ray::added::{AUTOSCALER, Added, COLLECTOR, GCS_WAITER, SUBMITTER, TLS_WAITER};
}
mod workload_ray_python {
    use willrun::workload::ray::python::{integer, json_object, quantity};
}
mod workload_spark {
    use willrun::workload::spark::{Application, Role};
}
mod workload_spark_resources {
    use willrun::workload::spark::resources::{MEBIBYTE, jvm_size};
}
mod workload_torchx {
    use willrun::workload::torchx::{Demand, Resource, named_machine, normalized, roles};
}
mod workload_trainer {
    use willrun::workload::trainer::{
        INITIALIZERS, LAUNCHER, NODE, Runtime, TRAINER_STEP, find_runtime, patched_jobs, runtime_kind, step_of,
    };
}
mod workload_volcano {
    use willrun::workload::volcano::{partition_minimum, tasks};
}
