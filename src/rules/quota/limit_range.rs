use std::collections::BTreeSet;

use super::usage::{claim_size, claims, pod_limits};
use super::{Admission, Admitted, container_noun, default_limit, may_gain_defaults, refusal, resources_of};
use crate::diagnostic::words::quote;
use crate::document::{Lookup, Node};
use crate::kube::resource::show;
use crate::kube::{Amount, Amounts, Container, Kind, Quantity};
use crate::placement::words::{amount, plain};
use crate::rules::{Context, Reporter};
use crate::workload::Workload;
use crate::workload::limit_range::{InForce, stated};

rule! {
    /// A container, a pod or a claim is outside the bounds of its namespace's LimitRange.
    ///
    /// `min`, `max` and `maxLimitRequestRatio` are checked after defaults are given, and on init containers too. A
    /// job is stored all the same, and then its pods are refused.
    ///
    /// ```yaml cluster
    /// {apiVersion: v1, kind: LimitRange, metadata: {name: small}, spec: {limits: [{type: Container, max: {cpu: 8}}]}}
    /// ```
    /// ```yaml fails container
    /// resources: {limits: {cpu: 16}}
    /// ```
    /// ```yaml passes container
    /// resources: {limits: {cpu: 8}}
    /// ```
    id: "capacity/limit-range",
    severity: Error,
    gate: Pods,
    follows: "the LimitRanger plugin of kube-apiserver 1.34",
    checks: [Given(Kind::LimitRange, check)],
    needs_cluster: true,
    needs_whole_pod: true,
    depends_on_size: true,
    in_recipe: InRecipe::ChecksResult,
}

#[derive(Clone, Copy)]
enum Bound {
    Min,
    Max,
    Ratio,
}

/// What a container or a pod has of one resource.
#[derive(Clone, Copy)]
struct Size {
    request: Option<Quantity>,
    limit: Option<Quantity>,
}

struct Breach {
    is_of_limit: bool,
    /// `None` when the value is missing.
    value: Option<Quantity>,
    /// To follow the subject: "has a limit of 16 CPUs".
    fact: String,
    /// To follow the LimitRange's name: "allows 8 at most".
    demand: String,
    help: String,
}

fn bounds(item: Node<'_>) -> impl Iterator<Item = (Bound, Amount<'_>)> {
    let lists = [(Bound::Max, "max"), (Bound::Min, "min"), (Bound::Ratio, "maxLimitRequestRatio")];
    lists.into_iter().flat_map(move |(bound, key)| {
        Amounts::new(item.get(key)).iter().map(|enforced| (bound, enforced)).collect::<Vec<_>>()
    })
}

impl Bound {
    fn breach(self, enforced: Amount, Size { request, limit }: Size) -> Option<Breach> {
        let (name, most) = (enforced.name, enforced.quantity);
        let is_above = |value: Option<Quantity>| value > Some(most);
        let is_below = |value: Option<Quantity>| value.is_some_and(|value| value < most);
        let is_unset = |value: Option<Quantity>| value.is_none_or(Quantity::is_zero);
        let is_of_limit = match self {
            Self::Max if limit.is_none() || is_above(limit) => true,
            Self::Max if is_above(request) => false,
            Self::Min if request.is_none() || is_below(request) => false,
            Self::Min if is_below(limit) => true,
            Self::Ratio if is_unset(request) => false,
            Self::Ratio if is_unset(limit) || is_ratio_above(limit?, request?, most) => true,
            _ => return None,
        };
        let (side, value) = if is_of_limit { ("limit", limit) } else { ("request", request) };
        let mut fact = match value {
            Some(value) => format!("has a {side} of {}", amount(name, value)),
            None => format!("has no {side} for {}", plain(name)),
        };
        let shown = show(name, most);
        let (demand, fix) = match self {
            Self::Max => (format!("allows {shown} at most"), format!("{shown} or less")),
            Self::Min => (format!("demands at least {shown}"), format!("{shown} or more")),
            Self::Ratio => {
                if let Some(request) = request
                    && is_of_limit
                {
                    fact += &format!(" on a request of {}", show(name, request));
                }
                (format!("allows a limit of at most {most} times the request"), "a value within that ratio".to_owned())
            }
        };
        Some(Breach { is_of_limit, value, fact, demand, help: format!("Set the {side} for {} to {fix}", plain(name)) })
    }
}

/// In floating point, as the plugin has it.
fn is_ratio_above(limit: Quantity, request: Quantity, ratio: Quantity) -> bool {
    limit.ceil_millis() as f64 / request.ceil_millis() as f64 * 1000.0 > ratio.ceil_millis() as f64
}

fn check<'a>(workload: &Workload<'a>, cx: &Context<'a>, report: &mut Reporter) {
    let Some(admission) = Admission::under(Kind::LimitRange, workload, cx) else { return };
    for admitted in admission.whole_pods() {
        let mut judge = Judge { admission: &admission, admitted, cx, faulted: BTreeSet::new() };
        for container in &admitted.pod.containers {
            judge.container(container, report);
        }
        judge.pod(report);
        judge.claims(report);
    }
}

struct Judge<'j, 'a> {
    admission: &'j Admission<'j, 'a>,
    admitted: &'j Admitted<'j, 'a>,
    cx: &'j Context<'a>,
    /// Resources that are wrong in some container, which explains what is wrong in the pod's sum.
    faulted: BTreeSet<&'a str>,
}

impl<'j, 'a> Judge<'j, 'a> {
    fn bounds(&self, of_type: &'static str) -> impl Iterator<Item = (InForce<'a>, Bound, Amount<'a>)> + use<'j, 'a> {
        self.admission.in_force.iter().flat_map(move |&range| {
            range.items(of_type).flat_map(bounds).map(move |(bound, enforced)| (range, bound, enforced))
        })
    }

    fn container(&mut self, container: &Container<'a>, report: &mut Reporter) {
        let own = stated(container);
        let names = container.requests.iter().map(|request| request.name);
        let mut faulted: BTreeSet<_> = names.filter(|name| default_limit::clashes(container, name)).collect();
        for (range, bound, enforced) in self.bounds("Container") {
            let name = enforced.name;
            let [request, limit] =
                [container.effective_request(name), container.limits.get(name)].map(|it| it.map(|it| it.quantity));
            let Some(mut breach) = bound.breach(enforced, Size { request, limit }) else { continue };
            if !faulted.insert(name) {
                continue;
            }
            let written = if breach.is_of_limit { own.limits.get(name) } else { own.effective_request(name) };
            if written.is_none() && breach.value.is_some() {
                breach.fact += " by default";
            }
            let is_own = written.is_some() && (own.limits.get(name).is_some() || !matches!(bound, Bound::Ratio));
            let is_in_doubt = !range.is_sure || (!is_own && self.is_default_in_doubt(name));
            let place = written.or(own.effective_request(name)).map_or(resources_of(container), |it| it.node);
            self.say(&container_noun(container, self.admitted.group), place, range, breach, is_in_doubt, report);
        }
        self.faulted.append(&mut faulted);
    }

    /// A pod's overhead does not count here.
    fn pod(&mut self, report: &mut Reporter) {
        let pod = &self.admitted.pod;
        let (requests, limits, overhead) = (pod.requests(), pod_limits(pod), Amounts::new(pod.get("overhead")));
        for (range, bound, enforced) in self.bounds("Pod") {
            let name = enforced.name;
            let overhead = overhead.get(name).map(|it| it.quantity).unwrap_or_default();
            let size =
                Size { request: requests.get(name).map(|&sum| sum - overhead), limit: limits.get(name).copied() };
            let Some(mut breach) = bound.breach(enforced, size) else { continue };
            if !self.faulted.insert(name) {
                continue;
            }
            let side =
                |it: &Container<'a>| if breach.is_of_limit { it.limits.get(name) } else { it.effective_request(name) };
            let largest = pod.containers.iter().filter_map(side).max_by_key(|it| it.quantity);
            let place = side(&pod.pod_level_resources()).or(largest).map(|it| it.node);
            let place = place.or(self.admitted.group.main_container().map(resources_of)).unwrap_or(pod.template);
            breach.demand += " for a whole pod";
            breach.help += ", summed over the pod's containers";
            let is_in_doubt = !range.is_sure || self.is_default_in_doubt(name);
            self.say(&self.admitted.group.pod_noun(), place, range, breach, is_in_doubt, report);
        }
    }

    fn claims(&self, report: &mut Reporter) {
        for size in claims(self.admitted.group).filter_map(claim_size) {
            let asked = Size { request: Some(size.quantity), limit: Some(size.quantity) };
            let of_storage = self.bounds("PersistentVolumeClaim").filter(|(.., enforced)| enforced.name == size.name);
            let mut breaches = of_storage.filter_map(|(range, bound, it)| Some((range, bound.breach(it, asked)?)));
            if let Some((range, Breach { demand, .. })) = breaches.next() {
                let (asked, name) = (amount(size.name, size.quantity), quote(range.name));
                let message = format!("The claim asks for {asked}, but LimitRange {name} {demand}, so it is refused");
                report
                    .at(size.node, message + " and its pod never starts")
                    .help("Ask for a size that the LimitRange allows")
                    .warning_if(!range.is_sure || self.admitted.is_in_doubt);
            }
        }
    }

    fn is_default_in_doubt(&self, resource: &str) -> bool {
        !self.admission.defaults.is_sure_of(resource) || may_gain_defaults(self.cx)
    }

    fn say(
        &self,
        subject: &str,
        place: Node,
        range: InForce,
        breach: Breach,
        is_in_doubt: bool,
        report: &mut Reporter,
    ) {
        let (Breach { fact, demand, help, .. }, outcome) = (breach, refusal(self.admitted.group));
        report
            .at(place, format!("{subject} {fact}, but LimitRange {} {demand}, so {outcome}", quote(range.name)))
            .help(help)
            .warning_if(is_in_doubt || self.admitted.is_in_doubt);
    }
}
