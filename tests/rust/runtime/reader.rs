//! Every way to write one command gives the same finding, and a value that is not known gives none.

use super::*;

const TOO_MANY: &str = "error ranks-above-gpus";

fn on_two_gpus(cases: &[(&str, &str)]) -> Vec<(String, &'static str)> {
    let outcome = |word: &str| match word {
        "error" => TOO_MANY,
        "warning" => "warning ranks-above-gpus",
        _ => "",
    };
    cases.iter().map(|(script, word)| (gpu_pod(2, &bash(script)), outcome(word))).collect()
}

#[test]
fn items_and_their_spellings() {
    let spellings = [
        run("torchrun --nproc_per_node=4 t.py"),
        run("/opt/conda/bin/torchrun --standalone --nproc-per-node 4 t.py"),
        run("python3.11 -u -m torch.distributed.run --nproc_per_node 4 t.py"),
        run("python -m torch.distributed.launch --use_env --nproc_per_node=4 t.py"),
        run("env A=1 tini -- torchrun --nproc-per-node=4 t.py"),
        run("conda run -n train torchrun --nproc-per-node=4 t.py"),
        run("timeout 2h uv run --with rich torchrun --nproc-per-node=4 t.py"),
        "command: [torchrun], args: [--nproc-per-node, '4', t.py]".into(),
        "args: [torchrun, --nproc-per-node=4, t.py]".into(),
        "command: [/bin/sh, -xec], args: [torchrun --nproc-per-node=4 t.py]".into(),
        "command: [bash, -o, pipefail, -c, torchrun --nproc-per-node=4 t.py | tee log]".into(),
        format!("{}, {}", run("torchrun --nproc-per-node=$(N) t.py"), env("M=4 N=$(M)")),
        format!("{}, {}", bash("torchrun --nproc-per-node=${N} t.py"), env("N=4")),
        format!("{}, {}", run("torchrun t.py"), env("PET_NPROC_PER_NODE=4")),
    ];
    expect(&spellings.map(|container| (gpu_pod(2, &container), TOO_MANY)));
}

#[test]
fn scripts() {
    expect(&on_two_gpus(&[
        ("set -e\npip install x\ncd /app && torchrun \\\n  --nproc_per_node 4 \\\n  t.py", "error"),
        ("N=4; exec torchrun --nproc_per_node=\"$N\" t.py > log 2>&1", "error"),
        ("ARGS='--nnodes 1 --nproc_per_node 4'\ntorchrun $ARGS t.py", "error"),
        ("bash -c 'torchrun --nproc_per_node=4 t.py'", "error"),
        ("export CUDA_VISIBLE_DEVICES=0\ntorchrun --nproc_per_node=2 t.py", "error"),
        ("if [ -d /big ]; then torchrun --nproc_per_node=4 t.py; fi", "warning"),
        ("torchrun --nproc_per_node=4 $MORE t.py", "warning"),
        ("# torchrun --nproc_per_node=4 t.py\necho 'torchrun --nproc_per_node=4'", ""),
        ("cat > run.txt <<END\ntorchrun --nproc_per_node=4 t.py\nEND", ""),
        ("torchrun --nproc_per_node=4 --nproc_per_node=2 t.py", ""),
        ("torchrun t.py --nproc_per_node=4", ""),
    ]));
}

#[test]
fn a_value_that_is_not_known_gives_nothing() {
    expect(&on_two_gpus(&[
        ("torchrun --nproc_per_node=$N t.py", ""),
        ("torchrun --nproc_per_node=${N:-4} t.py", ""),
        ("torchrun --nproc_per_node=$(nvidia-smi -L | wc -l) t.py", ""),
        ("N=4; [ -d /small ] && N=2; torchrun --nproc_per_node=$N t.py", ""),
        ("N=4; source site.sh; torchrun --nproc_per_node=$N t.py", ""),
        ("N=4; N=$((N / 2)); torchrun --nproc_per_node=$N t.py", ""),
    ]));
    let from_map = "env: [{name: COUNT, valueFrom: {configMapKeyRef: {name: job, key: count}}}]";
    expect(&[(gpu_pod(2, &format!("{}, {from_map}", run("torchrun --nproc-per-node=$(COUNT) t.py"))), "")]);
}

#[test]
fn a_finding_in_a_script_underlines_the_option() {
    crate::support::check(gpu_pod(2, &bash("cd /app\ntorchrun --nproc_per_node 4 t.py")))
        .underlines("--nproc_per_node")
        .says("4 processes start in a pod with 2 GPUs");
}

#[test]
fn any_part_of_a_script_is_read_without_a_crash() {
    let script = "f() { é=\"${A:-`x`}\"; }; cat <<'E' 2>&1 |& sh -c \"a \\\"$((1))\\\"\"\nE\nA+=($B) env \\\n torchrun --nnodes=1:é $'";
    let cuts = (0..=script.len()).filter(|&at| script.is_char_boundary(at));
    for part in cuts.flat_map(|at| [&script[..at], &script[at..]]) {
        assert_eq!(crate::support::check(gpu_pod(2, &bash(part))).report.summary.errors, 0, "{part}");
    }
}

#[test]
fn variables_made_of_each_other_stay_small() {
    let doubling = "A=$A$A\n".repeat(5000);
    expect(&on_two_gpus(&[(&format!("A=x\n{doubling}torchrun --nproc_per_node=4 t.py"), "error")]));
}
