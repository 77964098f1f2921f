//! A scale request holds nothing but a count, so it is judged as an update of the object that it scales.

use super::json::{self, Tree};
use super::request::{Review, ReviewError};
use super::verdict::{Judge, Note, Verdict};
use crate::document::Lookup;
use crate::kube::name::Shape;
use crate::kube::{Kind, Object, Role};

/// `scaled` is the stored object's JSON, if the host could read it.
pub(super) fn judge(judge: Judge<'_>, from: u64, to: u64, scaled: Option<&str>) -> Result<Verdict, ReviewError> {
    let Some(target) = Target::of(judge.review) else { return Ok(Verdict::default()) };
    let Some(scaled) = scaled else { return Ok(judge_unseen(judge, &target, to > from)) };
    json::read(scaled, &|tree| {
        let objects = with_replicas(tree, from).zip(with_replicas(tree, to));
        let (old, new) = objects.ok_or(ReviewError::Missing("spec of the scaled object"))?;
        // Never as a child: the autoscaler is a controller, but scales whatever a user points it at.
        Ok(Judge { tree, ..judge }.change(old, new))
    })
}

/// The job that a request scales.
struct Target<'a> {
    kind: Kind,
    api_version: String,
    plural: &'a str,
    namespace: &'a str,
    name: &'a str,
}

impl<'a> Target<'a> {
    /// The parts become a path that the host requests, so each must be what the API server would send.
    fn of(review: &Review<'a>) -> Option<Self> {
        let resource = review.request.get("resource");
        let [group, version, plural] = ["group", "version", "resource"].map(|key| resource.get(key).str());
        let (group, version, plural, namespace, name) = (group?, version?, plural?, review.namespace?, review.name());
        let mut workloads = Kind::ALL.iter().copied().filter(|kind| kind.role() == Role::Workload);
        let kind = workloads.find(|kind| kind.group() == group && kind.plural() == plural && !kind.is_file_only())?;
        let is_valid = [group, version, namespace, name].iter().all(|part| Shape::DnsSubdomain.check(part).is_ok());
        is_valid.then(|| Self { kind, api_version: format!("{group}/{version}"), plural, namespace, name })
    }

    fn path(&self) -> String {
        format!("/apis/{}/namespaces/{}/{}/{}", self.api_version, self.namespace, self.plural, self.name)
    }

    /// An object of which only the type and the name are known.
    fn stand_in(&self, Tree { root, arena, .. }: Tree<'a>) -> Option<Object<'a>> {
        let text = |text| arena.string(root, text);
        let metadata = arena.map(root, [("name", text(self.name)), ("namespace", text(self.namespace))]);
        let fields =
            [("apiVersion", text(&self.api_version)), ("kind", text(self.kind.name())), ("metadata", metadata)];
        Object::new(arena.map(root, fields)).ok()
    }
}

/// Without the object, the request passes unless that could be a way round ownership or a ceiling.
fn judge_unseen<'a>(judge: Judge<'a>, target: &Target<'a>, is_growth: bool) -> Verdict {
    // Whoever may delete a job that has no owner may scale any.
    let needs_owner = target.stand_in(judge.tree).is_some_and(|job| !judge.deletion(job).errors.is_empty());
    let doubt = match is_growth && judge.engine.config().has_ceilings() {
        _ if needs_owner => Some("whose it is"),
        true => Some("whether it stays within the site's policies"),
        false => None,
    };
    let refusal = doubt.map(|doubt| Note {
        rule: "admission/scale".to_owned(),
        message: format!("The webhook cannot read the {}, so it cannot tell {doubt}", target.kind.name()),
        help: "Change the replicas in the object itself, or have the webhook run with `--watch`".to_owned(),
        ..Note::default()
    });
    let wants = (is_growth || needs_owner).then(|| target.path());
    Verdict { errors: Vec::from_iter(refusal), warnings: Vec::new(), wants }
}

fn with_replicas(Tree { root, arena, .. }: Tree<'_>, replicas: u64) -> Option<Object<'_>> {
    let spec = root.get("spec")?;
    // A later release of a CRD may add the subresource. Ownership must hold for it too.
    let path = Object::new(root).ok()?.adapter().scale.unwrap_or(&["spec", "replicas"]);
    let count = arena.int(root.at(path).unwrap_or(spec), i64::try_from(replicas).ok()?);
    Object::new(arena.set(root, path, count)).ok()
}
